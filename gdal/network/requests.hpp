#pragma once

// GDAL cannot be stopped within a request. So a job's requests run on threads of their own, which
// it may abandon. Those that fail are repeated here.

#include <deque>
#include <future>

#include "gdal/calls.hpp"
#include "gdal/network/reply.hpp"
#include "gdal/network/request_threads.hpp"

namespace clino {

using GdalSettings = std::vector<std::pair<std::string, std::string>>;

using PendingReply = std::shared_future<Reply>;

// One try at a request. It must own all that it uses, for it may outlive the job.
using Attempt = std::function<Reply()>;

class Requests {
 public:
  // `progress` is asked while the thread that made this waits.
  Requests(const GdalSettings& settings, Progress progress);
  ~Requests();
  Requests(const Requests&) = delete;
  Requests& operator=(const Requests&) = delete;

  // Those that are not `urgent` go to the back of the queue.
  PendingReply start(Attempt attempt, bool urgent = true);

  // Returns within a moment of the job's being stopped.
  Reply wait(const PendingReply& reply);
  Reply run(Attempt attempt) { return wait(start(std::move(attempt))); }

  // For tidying up, which a stopped job must still do. Once the job is stopped, all such waits
  // together end within about a second.
  Reply wait_to_tidy(const PendingReply& reply);

  // What the progress callback is told from now on.
  void set_fraction_done(double fraction) { fraction_ = fraction; }

  // Throws what the progress callback threw, or Cancelled, if it stopped a wait.
  void rethrow_if_stopped() const;

  // Within an attempt: whether its job has ended, so that nobody waits for it.
  static bool is_abandoned();

  // The settings with which GDAL itself repeats a request, as an upload needs for its parts.
  [[nodiscard]] GdalSettings retry_settings() const;

 private:
  struct Shared;

  std::shared_ptr<Shared> shared_;
  Progress progress_;
  std::atomic<double> fraction_ = 0;
  std::exception_ptr stopped_;
  std::once_flag tidying_began_;
  std::chrono::steady_clock::time_point tidying_ends_;
  RequestThreads threads_;  // guarded by the shared mutex
};

// GDAL's settings for this thread, while it lives.
class ThreadSettings {
 public:
  explicit ThreadSettings(GdalSettings settings);
  ~ThreadSettings();
  ThreadSettings(const ThreadSettings&) = delete;
  ThreadSettings& operator=(const ThreadSettings&) = delete;

 private:
  GdalSettings settings_;
  std::deque<ThreadSetting> set_;
};

}  // namespace clino

#pragma once

// GDAL cannot be interrupted during a request. So a job's requests run on separate threads, which
// the job can abandon. Failed requests are retried here.

#include <deque>
#include <future>

#include "gdal/calls.hpp"
#include "gdal/network/reply.hpp"
#include "gdal/network/request_threads.hpp"

namespace clino {

using GdalSettings = std::vector<std::pair<std::string, std::string>>;

using PendingReply = std::shared_future<Reply>;

// One try at a request. It must own everything that it uses, because it may outlive the job.
using Attempt = std::function<Reply()>;

class Requests {
 public:
  // `progress` is polled while the constructing thread waits for a reply, so that it can cancel.
  Requests(const GdalSettings& settings, Progress progress);
  ~Requests();
  Requests(const Requests&) = delete;
  Requests& operator=(const Requests&) = delete;

  // Queues a request, to be retried if it fails. Urgent requests go to the front of the queue, and
  // others to the back.
  PendingReply start(Attempt attempt, bool urgent = true);

  // Waits for the reply. If the job is stopped meanwhile, promptly returns a `stopped` reply.
  Reply wait(const PendingReply& reply);
  Reply run(Attempt attempt) { return wait(start(std::move(attempt))); }

  // Like wait(), but for clean-up requests, which a stopped job must still make. Once the job is
  // stopped, all such waits share a deadline of about a second.
  Reply wait_to_tidy(const PendingReply& reply);

  // Whether any reply has said that a file changed after it was opened.
  [[nodiscard]] bool saw_a_change() const;

  // Gives a server that was taken for dead another chance.
  void forget_failures();

  // Sets the fraction that wait() reports to the progress callback.
  void set_fraction_done(double fraction) { fraction_ = fraction; }

  // If the progress callback stopped a wait, throws Cancelled or whatever the callback threw.
  void rethrow_if_stopped() const;

  // Whether the job has ended, so that nobody is waiting for the reply. Call it inside an Attempt.
  static bool is_abandoned();

  // Returns the settings that make GDAL itself retry, which an upload needs for its parts.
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

// Sets several GDAL configuration options for this thread, and restores them on destruction.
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

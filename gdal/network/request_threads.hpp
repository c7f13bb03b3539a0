#pragma once

#include <functional>
#include <future>
#include <thread>
#include <vector>

namespace clino {

// Threads that may outlive their job, but must not outlive GDAL: a thread still inside GDAL while
// the process exits would use destroyed objects.
class RequestThreads {
 public:
  RequestThreads() = default;
  // The threads must already have been told to end. Waits briefly for them, and makes exit() wait
  // for any that are still running.
  ~RequestThreads();
  RequestThreads(const RequestThreads&) = delete;
  RequestThreads& operator=(const RequestThreads&) = delete;

  void add(std::function<void()> work);
  [[nodiscard]] std::ptrdiff_t count() const { return std::ssize(threads_); }

 private:
  std::vector<std::thread> threads_;
  std::promise<std::vector<std::thread>> to_join_;
  std::shared_future<void> joined_;
};

}  // namespace clino

#pragma once

#include <functional>
#include <future>
#include <thread>
#include <vector>

namespace clino {

// Threads that may outlive their job, but not GDAL: one that is still within it while the process
// exits would use what has been destroyed.
class RequestThreads {
 public:
  RequestThreads() = default;
  // They must have been told to end. It waits a moment, and for any that are left, so does exit().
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

#include "gdal/network/request_threads.hpp"

#include <cstdlib>
#include <mutex>

namespace clino {
namespace {

constexpr std::chrono::milliseconds wait_of_a_job{250};
constexpr std::chrono::seconds wait_of_exit{30};  // by when a stalled request has timed out

struct Stragglers {
  std::mutex mutex;
  std::vector<std::shared_future<void>> joined;
  std::chrono::steady_clock::time_point deadline;
};

Stragglers& stragglers() {
  static auto* const all = new Stragglers;  // outlives every handler of exit()
  return *all;
}

void wait_for_stragglers() {
  Stragglers& all = stragglers();
  const std::scoped_lock lock(all.mutex);
  for (const auto& one : all.joined) one.wait_until(all.deadline);
}

void make_exit_wait_for(const std::shared_future<void>& joined) {
  Stragglers& all = stragglers();
  const std::scoped_lock lock(all.mutex);
  std::erase_if(all.joined, [](const auto& one) {
    return one.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  all.joined.push_back(joined);
  all.deadline = std::chrono::steady_clock::now() + wait_of_exit;
  // Anew each time, since the last handler runs first: before those of GDAL and OpenSSL.
  if (std::atexit(wait_for_stragglers) != 0) joined.wait_until(all.deadline);
}

}  // namespace

RequestThreads::~RequestThreads() {
  if (!joined_.valid()) return;
  to_join_.set_value(std::move(threads_));
  if (joined_.wait_for(wait_of_a_job) != std::future_status::ready) make_exit_wait_for(joined_);
}

void RequestThreads::add(std::function<void()> work) {
  if (!joined_.valid()) {
    // Only a join tells that a thread has closed its connections, and a join has no time limit.
    std::packaged_task<void()> join_all([threads = to_join_.get_future()]() mutable {
      for (std::thread& one : threads.get()) one.join();
    });
    std::future<void> joined = join_all.get_future();
    std::thread(std::move(join_all)).detach();
    joined_ = std::move(joined);
  }
  threads_.emplace_back(std::move(work));
}

}  // namespace clino

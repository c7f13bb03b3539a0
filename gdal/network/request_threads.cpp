#include "gdal/network/request_threads.hpp"

#include <cstdlib>
#include <mutex>

namespace clino {
namespace {

constexpr std::chrono::milliseconds wait_of_a_job{250};
constexpr std::chrono::seconds wait_of_exit{30};  // long enough for a stalled request to time out

struct Stragglers {
  std::mutex mutex;
  std::vector<std::shared_future<void>> joined;
  std::chrono::steady_clock::time_point deadline;
};

Stragglers& stragglers() {
  static auto* const all = new Stragglers;  // never freed: exit handlers use it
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
  // Registered again each time, because exit handlers run in reverse order, and this one must run
  // before GDAL's and OpenSSL's.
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
    // Only join() shows that a thread has closed its connections, but join() has no timeout. So a
    // helper thread does the joining, and signals a future that can be waited for with one.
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

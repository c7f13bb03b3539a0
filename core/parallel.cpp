#include "core/parallel.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "core/progress.hpp"

namespace clino {

void for_each_item(Index items, int threads, const std::function<Worker()>& make_worker,
                   const Progress& progress) {
  std::atomic<Index> next = 0;
  std::atomic<bool> failed = false;
  std::mutex mutex;
  std::condition_variable ended;
  Index done = 0;
  std::exception_ptr error;

  const auto guarded = [&](const auto& action) {
    try {
      action();
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (!failed.exchange(true)) error = std::current_exception();
    }
    ended.notify_all();
  };
  const auto work = [&] {
    const Progress keep_going = [&](double /*fraction*/) { return !failed; };
    const Worker worker = make_worker();
    for (Index item = next++; item < items && !failed; item = next++) {
      worker(item, keep_going);
      const std::scoped_lock lock(mutex);
      ++done;
    }
  };
  const auto watch = [&] {
    const auto over = [&] { return failed || done == items; };
    std::unique_lock lock(mutex);
    while (!over()) {
      const double fraction = static_cast<double>(done) / static_cast<double>(items);
      lock.unlock();
      report(progress, fraction);
      lock.lock();
      ended.wait_for(lock, std::chrono::milliseconds(40), over);
    }
  };
  {
    std::vector<std::jthread> workers;
    guarded([&] {
      while (std::ssize(workers) < std::min<Index>(threads, items)) {
        workers.emplace_back([&] { guarded(work); });
      }
      watch();
    });
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace clino

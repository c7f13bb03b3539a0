#include "core/parallel.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "core/progress.hpp"

namespace clino {

namespace {

thread_local const std::stop_token* own_stop = nullptr;

}  // namespace

const std::stop_token* this_threads_stop() {
  return own_stop;
}

void run_threads(int threads, const std::function<void(const std::stop_token&)>& work,
                 const std::function<double()>& fraction_done, const Progress& progress) {
  std::stop_source stop;
  std::exception_ptr error;
  std::mutex mutex;
  std::condition_variable one_ended;
  int running = threads;

  const auto guarded = [&](const auto& action) {
    try {
      action();
    } catch (...) {
      if (stop.request_stop()) error = std::current_exception();
    }
  };
  const auto run_one = [&, context = ThreadContext::current, token = stop.get_token()] {
    own_stop = &token;
    guarded([&] {
      const std::shared_ptr<void> entered = context != nullptr ? context->enter() : nullptr;
      work(token);
    });
    const std::scoped_lock lock(mutex);
    --running;
    one_ended.notify_one();
  };
  const auto ends_within = [&](std::chrono::milliseconds time) {
    std::unique_lock lock(mutex);
    return one_ended.wait_for(lock, time, [&] { return running == 0 || stop.stop_requested(); });
  };
  {
    std::vector<std::jthread> workers;
    guarded([&] {
      while (std::ssize(workers) < threads) workers.emplace_back(run_one);
      while (threads > 0) {
        report(progress, fraction_done());
        if (ends_within(progress_interval)) break;
      }
    });
  }
  if (error) std::rethrow_exception(error);
}

void for_each_item(Index items, int threads, const std::function<Worker()>& make_worker,
                   const Progress& progress) {
  // Starting a thread takes longer than a small job does.
  if (items == 1 && !progress) return make_worker()(0, [](double /*fraction*/) { return true; });
  std::atomic<Index> next = 0;
  std::atomic<Index> done = 0;
  const auto work = [&](const std::stop_token& stop) {
    const Progress keep_going = [&](double /*fraction*/) { return !stop.stop_requested(); };
    const Worker worker = make_worker();
    for (Index item = next++; item < items && !stop.stop_requested(); item = next++) {
      worker(item, keep_going);
      ++done;
    }
  };
  run_threads(
      static_cast<int>(std::min<Index>(threads, items)), work,
      [&] { return static_cast<double>(done) / static_cast<double>(items); }, progress);
}

}  // namespace clino

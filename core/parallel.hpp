#pragma once

#include <functional>
#include <stop_token>

#include <memory>
#include "clino/options.hpp"
#include "core/grid.hpp"

namespace clino {

// What the threads of a job inherit from the one that starts them.
class ThreadContext {
 public:
  virtual ~ThreadContext() = default;

  // It is this thread's for as long as the result lives.
  [[nodiscard]] virtual std::shared_ptr<void> enter() = 0;

  static inline thread_local ThreadContext* current = nullptr;
};

// Null unless run_threads() started this thread. For a long wait deep within its work.
const std::stop_token* this_threads_stop();

// Runs `work` on that many threads, while the calling thread reports `fraction_done`. The first
// error, or a progress callback that cancels, asks them all to stop, and is thrown from here.
void run_threads(int threads, const std::function<void(const std::stop_token&)>& work,
                 const std::function<double()>& fraction_done, const Progress& progress);

// Does one item. A long one should ask `keep_going`, which turns false once another has failed.
using Worker = std::function<void(Index item, const Progress& keep_going)>;

// Hands out the items from 0 in order, to a worker that each thread makes for itself.
void for_each_item(Index items, int threads, const std::function<Worker()>& make_worker,
                   const Progress& progress);

}  // namespace clino

#pragma once

#include <functional>
#include <stop_token>

#include <memory>
#include "clino/options.hpp"
#include "core/grid.hpp"

namespace clino {

// State that a job's threads inherit from the thread that starts them.
class ThreadContext {
 public:
  virtual ~ThreadContext() = default;

  // Makes this the calling thread's context for as long as the returned object lives.
  [[nodiscard]] virtual std::shared_ptr<void> enter() = 0;

  static inline thread_local ThreadContext* current = nullptr;
};

// Returns the calling thread's stop token, so that a long wait deep within its work can be
// interrupted. Returns null unless run_threads() started the thread.
const std::stop_token* this_threads_stop();

// Runs `work` on `threads` threads, while the calling thread reports `fraction_done`. The first
// exception, or cancellation by the progress callback, asks every thread to stop and is rethrown
// from here.
void run_threads(int threads, const std::function<void(const std::stop_token&)>& work,
                 const std::function<double()>& fraction_done, const Progress& progress);

// Processes one item. A long item should poll `keep_going`, which returns false once another item
// has failed.
using Worker = std::function<void(Index item, const Progress& keep_going)>;

// Processes items 0 to `items` - 1 in parallel, handing them out in order. Each thread calls
// `make_worker` once to get its worker. Errors are handled as in run_threads().
void for_each_item(Index items, int threads, const std::function<Worker()>& make_worker,
                   const Progress& progress);

}  // namespace clino

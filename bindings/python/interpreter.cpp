#include "bindings/python/interpreter.hpp"

#include <atomic>
#include <thread>

namespace clino {
namespace {

std::atomic<int> threads_inside = 0;
std::atomic<std::thread::id> exiting_thread;

[[noreturn]] void park() {
  --threads_inside;
  for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
}

}  // namespace

bool python_is_exiting() {
  const std::thread::id exiting = exiting_thread;
  return exiting != std::thread::id() && exiting != std::this_thread::get_id();
}

WithoutGil::WithoutGil() : state_((++threads_inside, PyEval_SaveThread())) {
  if (python_is_exiting()) park();
}

WithoutGil::~WithoutGil() {
  if (python_is_exiting()) park();
  PyEval_RestoreThread(state_);
  --threads_inside;
}

void stop_other_threads() {
  exiting_thread = std::this_thread::get_id();
  const WithoutGil released;  // the other threads may need the GIL to finish a callback
  while (threads_inside > 1) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void forget_other_threads() {
  threads_inside = 0;
}

}  // namespace clino

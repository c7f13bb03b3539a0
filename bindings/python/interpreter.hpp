#pragma once

// Releases the GIL in a way that lets Python exit while a daemon thread is inside a job.
//
// At exit, Python ends a daemon thread as soon as it asks for the GIL, which C++ stack frames do
// not survive. The process would then destroy GDAL while the job's workers still use it. So at exit
// every job is cancelled and waited for, and its thread is put to sleep for good.

#include <Python.h>

namespace clino {

// Releases the GIL for the lifetime of this object.
class WithoutGil {
 public:
  WithoutGil();
  ~WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

 private:
  PyThreadState* state_;
};

// Whether this thread's job is to be cancelled, because Python is exiting.
bool python_is_exiting();

// The atexit handler. Cancels the jobs of all other threads, and waits until they have stopped.
void stop_other_threads();

// Resets the count of running jobs in a child after fork(), which inherits no other thread.
void forget_other_threads();

}  // namespace clino

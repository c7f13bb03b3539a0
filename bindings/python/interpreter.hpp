#pragma once

// Running without the GIL, in a way that lets Python exit while a daemon thread is inside a job.
//
// Python ends such a thread as soon as it asks for the GIL, which C++ frames do not survive, and
// the process then takes GDAL down under the job's workers. So at exit every job is cancelled and
// waited for, and its thread stays parked here.

#include <Python.h>

namespace clino {

// Releases the GIL while it lives.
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
bool must_leave();

// For atexit.
void stop_other_threads();

// For a child after fork(), which has none of the other threads.
void forget_other_threads();

}  // namespace clino

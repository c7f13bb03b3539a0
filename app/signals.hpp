#pragma once

namespace clino::app {

// From now on, a request to stop is only noted, so that the job can clean up first.
void defer_signals();

bool stop_requested();

// Dies of the signal that was noted, if any, so that a shell loop around us stops too.
void obey_deferred_signal();

}  // namespace clino::app

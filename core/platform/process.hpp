#pragma once

// This process's limits, standard streams, environment and signals. Only the command may call the
// functions that change something, since they affect the whole process.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

namespace clino {

// These return the process's soft limits, or UINT64_MAX if there is no limit.
std::uint64_t file_size_limit();
std::uint64_t open_file_limit();

// Makes the standard streams carry bytes unchanged, and makes a terminal show them as UTF-8.
void prepare_standard_streams();

bool stderr_is_terminal();

// Returns how many bytes can be written to standard output without blocking. Waits up to `patience`
// for room, and returns 0 if there is still none. Windows cannot tell, and returns SIZE_MAX; there
// a deferred signal makes a blocked write fail.
std::size_t room_in_stdout(std::chrono::milliseconds patience);

// Not thread-safe: no other thread may be running.
void set_environment(const std::string& name, const std::string& value, bool replace = true);

// After this call, SIGINT, SIGTERM and SIGHUP only set stop_requested(), so that a job can clean up
// first. On Windows, so do Ctrl-C, Ctrl-Break and the closing of the console.
void defer_signals();
bool stop_requested();

// Ends the process by the signal that was deferred, if there was one, so that a shell sees it.
void obey_deferred_signal();

}  // namespace clino

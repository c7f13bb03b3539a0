#include "core/platform/process.hpp"

#include <fcntl.h>
#include <io.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <sstream>

#include "core/platform/windows/win32.hpp"

namespace clino {
namespace {

std::atomic<bool> noted = false;

// Windows calls this on a thread of its own. It never returns, because after the console has been
// closed that would end the process before the job has cleaned up.
BOOL WINAPI note(DWORD /*event*/) {
  noted = true;
  for (;; Sleep(40)) {
    for (const DWORD stream : {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE}) {
      HANDLE pipe = GetStdHandle(stream);
      if (GetFileType(pipe) == FILE_TYPE_PIPE) CancelIoEx(pipe, nullptr);
    }
  }
}

// Writes UTF-8 to a console at each flush. Changing the console's code page instead would outlast
// the process.
class ConsoleText final : public std::stringbuf {
 public:
  explicit ConsoleText(HANDLE console) : console_(console) {}

 private:
  int sync() override {
    const std::wstring text = to_utf16(view());
    str("");
    DWORD count = 0;
    return text.empty() || WriteConsoleW(console_, text.data(), static_cast<DWORD>(text.size()),
                                         &count, nullptr)
               ? 0
               : -1;
  }

  HANDLE console_;
};

}  // namespace

std::uint64_t file_size_limit() {
  return UINT64_MAX;
}

std::uint64_t open_file_limit() {
  return _getmaxstdio();
}

void prepare_standard_streams() {
  for (std::FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  for (const auto& [stream, name] :
       {std::pair{&std::cout, STD_OUTPUT_HANDLE}, {&std::cerr, STD_ERROR_HANDLE}}) {
    if (DWORD mode = 0; GetConsoleMode(GetStdHandle(name), &mode))
      stream->rdbuf(new ConsoleText(GetStdHandle(name)));  // it is used until the process ends
  }
}

// A terminal must obey escape sequences, which a console does only once it has been told to.
bool stderr_is_terminal() {
  HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  return GetConsoleMode(console, &mode) &&
         SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

std::size_t room_in_stdout(std::chrono::milliseconds /*patience*/) {
  return SIZE_MAX;
}

void set_environment(const std::string& name, const std::string& value, bool replace) {
  if (replace || std::getenv(name.c_str()) == nullptr)
    _wputenv_s(to_utf16(name).c_str(), to_utf16(value).c_str());
}

void defer_signals() {
  SetConsoleCtrlHandler(note, TRUE);
}

bool stop_requested() {
  return noted;
}

void obey_deferred_signal() {
  if (stop_requested()) std::_Exit(static_cast<int>(STATUS_CONTROL_C_EXIT));
}

}  // namespace clino

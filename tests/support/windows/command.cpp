#include "tests/support/command.hpp"

#include "core/platform/libraries.hpp"
#include "core/platform/windows/win32.hpp"

namespace clino::testing {
namespace {

// Quotes a word so that the C library of the new process reads it back unchanged.
std::string quoted_word(const std::string& word) {
  std::string text = "\"";
  std::size_t backslashes = 0;
  for (const char next : word) {
    if (next == '"') text.append(backslashes + 1, '\\');
    backslashes = next == '\\' ? backslashes + 1 : 0;
    text += next;
  }
  return text.append(backslashes, '\\') + '"';
}

// Windows knows only double quotes, so a part in single quotes is quoted again.
std::string with_double_quotes(std::string line) {
  for (std::size_t open = 0; (open = line.find('\'', open)) != std::string::npos;) {
    const std::size_t length = line.find('\'', open + 1) - open - 1;
    const std::string part = quoted_word(line.substr(open + 1, length));
    line.replace(open, length + 2, part);
    open += part.size();
  }
  return line;
}

std::intptr_t start(const std::string& line, const Path& folder, const Folder& streams) {
  const OwnedHandle out = open_shared(streams / "out", GENERIC_WRITE, CREATE_NEW);
  const OwnedHandle err = open_shared(streams / "err", GENERIC_WRITE, CREATE_NEW);
  for (HANDLE stream : {out.get(), err.get()})
    SetHandleInformation(stream, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  STARTUPINFOW how{.cb = sizeof how,
                   .dwFlags = STARTF_USESTDHANDLES,
                   .hStdOutput = out.get(),
                   .hStdError = err.get()};
  PROCESS_INFORMATION started{};
  if (!CreateProcessW((binary_folder() / "clino.exe").native().c_str(),
                      to_utf16("clino " + line).data(), nullptr, nullptr, TRUE, 0, nullptr,
                      folder.native().c_str(), &how, &started))
    throw std::system_error(last_error(), "cannot start clino");
  CloseHandle(started.hThread);
  return reinterpret_cast<std::intptr_t>(started.hProcess);
}

}  // namespace

Command::Command(const std::vector<std::string>& arguments, const std::string& prelude) {
  if (prelude != "true") skip_unless_posix("a shell for: " + prelude);
  std::string line;
  for (const std::string& word : arguments) line += quoted_word(word) + " ";
  process_ = start(line, std::filesystem::current_path(), streams_);
}

Command::Command(const Folder& folder, const std::string& line)
    : process_(start(with_double_quotes(line), folder / "", streams_)) {}

void Command::signal(int /*number*/) const {
  kill();
  skip_unless_posix("signals");
}

void Command::kill() const {
  ASSERT_TRUE(TerminateProcess(reinterpret_cast<HANDLE>(process_), 128 + 9));
}

Outcome Command::wait() {
  const OwnedHandle process(reinterpret_cast<HANDLE>(process_), CloseHandle);
  DWORD status = 0;
  EXPECT_EQ(WaitForSingleObject(process.get(), INFINITE), WAIT_OBJECT_0);
  EXPECT_TRUE(GetExitCodeProcess(process.get(), &status));
  return {static_cast<int>(status), read_bytes(streams_ / "out"), read_bytes(streams_ / "err")};
}

// GoogleTest takes this exception for a result that has been reported already.
void skip_unless_posix(const std::string& what) {
  [&] { GTEST_SKIP() << "only POSIX has " << what; }();
  throw ::testing::AssertionException(
      ::testing::TestPartResult(::testing::TestPartResult::kSkip, __FILE__, __LINE__, ""));
}

}  // namespace clino::testing

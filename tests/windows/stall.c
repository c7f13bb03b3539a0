/* stall LINE: runs the command line with a pipe for standard input that stays open and empty, and
 * exits with its status. Wine cannot cancel a read from a pipe that Linux has made. */

#include <windows.h>

static BOOL WINAPI outlive(DWORD event) {
  return event == CTRL_C_EVENT;
}

int main(int argc, char** argv) {
  SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
  STARTUPINFOA how = {.cb = sizeof how,
                      .dwFlags = STARTF_USESTDHANDLES,
                      .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                      .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
  PROCESS_INFORMATION started;
  HANDLE unused = NULL;
  DWORD status = 1;
  if (argc != 2 || !SetConsoleCtrlHandler(outlive, TRUE) ||
      !CreatePipe(&how.hStdInput, &unused, &inherited, 0) ||
      !CreateProcessA(NULL, argv[1], NULL, NULL, TRUE, 0, NULL, NULL, &how, &started))
    return 1;
  WaitForSingleObject(started.hProcess, INFINITE);
  GetExitCodeProcess(started.hProcess, &status);
  return (int)status;
}

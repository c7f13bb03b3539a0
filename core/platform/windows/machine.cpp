#include "core/platform/machine.hpp"

#include <bit>
#include <thread>

#include "core/platform/windows/win32.hpp"

namespace clino {

Index usable_memory() {
  MEMORYSTATUSEX memory{.dwLength = sizeof memory};
  GlobalMemoryStatusEx(&memory);
  return static_cast<Index>(memory.ullTotalPhys);
}

int usable_cores() {
  DWORD_PTR allowed = 0;
  DWORD_PTR all = 0;
  // The mask is 0 for a process that spans several groups of 64 cores.
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
  return allowed != 0 ? std::popcount(allowed)
                      : std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

}  // namespace clino

#include "gdal/quiet_hdf5.hpp"

#include <dlfcn.h>

#include <array>
#include <cstdint>
#include <utility>

namespace clino {
namespace {

using SetPrinter = int (*)(std::int64_t stack, void* printer, void* data);

// Null unless GDAL is linked to an HDF5 that has a setting for each thread. Any other has one for
// all, which netCDF turns off, and which is not safe to touch from here.
SetPrinter hdf5_set_printer() {
  const auto ask = reinterpret_cast<int (*)(bool*)>(dlsym(RTLD_DEFAULT, "H5is_library_threadsafe"));
  alignas(int) std::array<bool, sizeof(int)> is_safe{};  // an int in older versions
  if (ask == nullptr || ask(is_safe.data()) < 0 || !is_safe[0]) return nullptr;
  return reinterpret_cast<SetPrinter>(dlsym(RTLD_DEFAULT, "H5Eset_auto2"));
}

}  // namespace

void quiet_hdf5_on_this_thread() {
  static const SetPrinter set_printer = hdf5_set_printer();
  thread_local bool done = false;
  if (!std::exchange(done, true) && set_printer != nullptr) set_printer(0, nullptr, nullptr);
}

}  // namespace clino

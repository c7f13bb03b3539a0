#include "gdal/quirks/quiet_hdf5.hpp"

#include <gdal.h>

#include <array>
#include <cstdint>
#include <string>

#include "core/platform/libraries.hpp"

namespace clino {
namespace {

// A library through which GDAL's own HDF5 is found; Python may hold others too, such as h5py's.
// Where GDAL's drivers are plugins, the result is empty until the first of them loads HDF5.
std::string library_with_hdf5() {
  static const std::string gdal = library_containing(reinterpret_cast<void*>(&GDALAllRegister));
  static const bool gdal_links_it = loaded_symbol(gdal, "H5Eset_auto2") != nullptr;
  return gdal_links_it ? gdal : loaded_library_named("libhdf5");
}

}  // namespace

// Only a thread-safe HDF5 has a setting for each thread. Any other has one for the process, which
// netCDF turns off, and which is not safe to touch from here.
void quiet_hdf5_on_this_thread() {
  thread_local bool done = false;
  const std::string library = done ? "" : library_with_hdf5();
  if (library.empty()) return;
  done = true;
  using Ask = int (*)(bool*);
  using SetPrinter = int (*)(std::int64_t stack, void* printer, void* data);
  const auto ask = reinterpret_cast<Ask>(loaded_symbol(library, "H5is_library_threadsafe"));
  const auto set_printer = reinterpret_cast<SetPrinter>(loaded_symbol(library, "H5Eset_auto2"));
  alignas(int) std::array<bool, sizeof(int)> is_safe{};  // an int in older versions
  if (ask != nullptr && set_printer != nullptr && ask(is_safe.data()) >= 0 && is_safe[0])
    set_printer(0, nullptr, nullptr);
}

}  // namespace clino

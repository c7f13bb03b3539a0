#include "gdal/quirks/quiet_hdf5.hpp"

#include <gdal.h>

#include <array>
#include <cstdint>
#include <string>

#include "core/platform/libraries.hpp"

namespace clino {
namespace {

// Returns the library in which to look up the symbols of the HDF5 that GDAL uses. A Python process
// may hold other copies of HDF5, such as h5py's. Where GDAL's drivers are plugins, the result is
// empty until one of them loads HDF5.
std::string library_with_hdf5() {
  static const std::string gdal = library_containing(reinterpret_cast<void*>(&GDALAllRegister));
  static const bool gdal_links_it = loaded_symbol(gdal, "H5Eset_auto2") != nullptr;
  return gdal_links_it ? gdal : loaded_library_named("libhdf5");
}

}  // namespace

// Only a thread-safe build of HDF5 has an error printer for each thread. Other builds have one for
// the whole process, which netCDF turns off, and which is not safe to change from here.
void quiet_hdf5_on_this_thread() {
  thread_local bool done = false;
  const std::string library = done ? "" : library_with_hdf5();
  if (library.empty()) return;
  done = true;
  using Ask = int (*)(bool*);
  using SetPrinter = int (*)(std::int64_t stack, void* printer, void* data);
  const auto ask = reinterpret_cast<Ask>(loaded_symbol(library, "H5is_library_threadsafe"));
  const auto set_printer = reinterpret_cast<SetPrinter>(loaded_symbol(library, "H5Eset_auto2"));
  alignas(int) std::array<bool, sizeof(int)> is_safe{};  // older HDF5 writes an int here
  if (ask != nullptr && set_printer != nullptr && ask(is_safe.data()) >= 0 && is_safe[0])
    set_printer(0, nullptr, nullptr);
}

}  // namespace clino

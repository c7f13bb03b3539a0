#include "gdal/quiet_hdf5.hpp"

#include <dlfcn.h>
#include <gdal.h>
#include <link.h>

#include <array>
#include <cstdint>
#include <string>

namespace clino {
namespace {

// Empty if there is none yet: where GDAL's drivers are plugins, it comes with the first that needs
// it.
std::string loaded_hdf5() {
  std::string path;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* found) {
        const std::string_view name = library->dlpi_name;
        if (name.find("/libhdf5") == std::string_view::npos) return 0;
        *static_cast<std::string*>(found) = name;
        return 1;
      },
      &path);
  return path;
}

// A library through which GDAL's own HDF5 is found. Python may hold others too, such as h5py's.
std::string way_to_hdf5() {
  static const std::string gdal_that_links_it = [] {
    Dl_info gdal{};
    if (dladdr(reinterpret_cast<void*>(&GDALAllRegister), &gdal) == 0) return std::string();
    void* handle = dlopen(gdal.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (handle == nullptr) return std::string();
    const bool links_it = dlsym(handle, "H5Eset_auto2") != nullptr;
    dlclose(handle);
    return std::string(links_it ? gdal.dli_fname : "");
  }();
  return gdal_that_links_it.empty() ? loaded_hdf5() : gdal_that_links_it;
}

// Only an HDF5 that is safe for threads has a setting for each. Any other has one for all, which
// netCDF turns off, and which is not safe to touch from here.
void stop_printing(void* hdf5) {
  using Ask = int (*)(bool*);
  using SetPrinter = int (*)(std::int64_t stack, void* printer, void* data);
  const auto ask = reinterpret_cast<Ask>(dlsym(hdf5, "H5is_library_threadsafe"));
  const auto set_printer = reinterpret_cast<SetPrinter>(dlsym(hdf5, "H5Eset_auto2"));
  alignas(int) std::array<bool, sizeof(int)> is_safe{};  // an int in older versions
  if (ask != nullptr && set_printer != nullptr && ask(is_safe.data()) >= 0 && is_safe[0])
    set_printer(0, nullptr, nullptr);
}

}  // namespace

void quiet_hdf5_on_this_thread() {
  thread_local bool done = false;
  const std::string path = done ? "" : way_to_hdf5();
  if (path.empty()) return;
  done = true;
  if (void* hdf5 = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
    stop_printing(hdf5);
    dlclose(hdf5);
  }
}

}  // namespace clino

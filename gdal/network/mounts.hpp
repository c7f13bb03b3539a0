#pragma once

// GDAL's drivers reach a job's RemoteFiles through a virtual file system of clino's own, so that a
// raster's side files do too. A name in it is "/vsiclino/7/a/dem.tif", where the number stands for
// a job, a server, and any password, query and options.

#include "gdal/network/remote_files.hpp"

namespace clino {

class Mounts {
 public:
  explicit Mounts(RemoteFiles& files) : files_(files) {}
  ~Mounts();
  Mounts(const Mounts&) = delete;
  Mounts& operator=(const Mounts&) = delete;

  std::string name_for(const Address& address);

 private:
  RemoteFiles& files_;
  std::map<std::string, Index> numbers_;  // by the address without its key
};

// What such a name stands for.
struct Mounted {
  RemoteFiles& files;
  Address address;

  // Set if GDAL has only guessed this name, as it does for side files: the key of the named file
  // with the same stem, or an empty key if there is none.
  std::optional<std::string> guessed_from;
};

std::optional<Mounted> mounted_at(const std::string& name);

// Throws InputError, with the server's answer, unless it is there.
void require_remote_raster(const Mounted& raster);

// With those names as the user would have spelt them.
std::string without_mounts(std::string text);

}  // namespace clino

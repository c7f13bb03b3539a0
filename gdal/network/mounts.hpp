#pragma once

// GDAL's drivers read a job's RemoteFiles through clino's virtual file system, so that requests for
// a raster's side files go the same way. A mounted name looks like "/vsiclino/7/a/dem.tif", where
// the number stands for a job, a server, and any password, query and options.

#include "gdal/network/remote_files.hpp"

namespace clino {

// One job's entries in that file system. The destructor removes them.
class Mounts {
 public:
  explicit Mounts(RemoteFiles& files) : files_(files) {}
  ~Mounts();
  Mounts(const Mounts&) = delete;
  Mounts& operator=(const Mounts&) = delete;

  // Returns the mounted name for `address`, and mounts its server if necessary.
  std::string name_for(const Address& address);

 private:
  RemoteFiles& files_;
  std::map<std::string, Index> numbers_;  // mount numbers, by the address without its key
};

// The remote file that a mounted name refers to.
struct Mounted {
  RemoteFiles& files;
  Address address;

  // Set if GDAL guessed this name, as it does for side files, and neither the user nor a VRT gave
  // it. Holds the key of the given file that has the same stem, or "" if there is no such file.
  std::optional<std::string> guessed_from;
};

// Looks up a mounted name. Returns nullopt for any other name.
std::optional<Mounted> mounted_at(const std::string& name);

// Throws InputError, quoting the server's answer, unless the raster exists and can be fetched.
void require_remote_raster(const Mounted& raster);

// Returns `text` with each mounted name replaced by the user's spelling of the address.
std::string without_mounts(std::string text);

}  // namespace clino

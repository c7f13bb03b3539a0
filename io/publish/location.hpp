#pragma once

#include <string>

#include "core/platform/path.hpp"

namespace clino {

class Store;

inline constexpr std::string_view standard_output = "/vsistdout/";

// The parsed name of an output file, which is on a disk, in object storage, or standard output.
class Location {
 public:
  // Follows symbolic links, since writing to a link means writing to its target. Throws OutputError
  // if a file of that name cannot be written atomically.
  explicit Location(const std::string& name);

  // The name as the user spelt it, for messages and for GDAL.
  [[nodiscard]] const std::string& name() const { return name_; }

  // The canonical path, which is the same for every spelling of a file. On a disk, it is absolute.
  [[nodiscard]] const Path& path() const { return path_; }

  [[nodiscard]] std::string filename() const { return path_.filename(); }
  [[nodiscard]] const Store& store() const { return *store_; }

  // Returns another file in the same folder. If that file is a symbolic link, it is not followed.
  [[nodiscard]] Location beside(const std::string& filename) const;

  // If the user named a symbolic link, returns the link itself. Otherwise returns this location.
  [[nodiscard]] Location unfollowed() const;

 private:
  Location(std::string name, Path path, const Store& store)
      : name_(std::move(name)), path_(std::move(path)), store_(&store) {}

  std::string name_;
  Path path_;
  const Store* store_ = nullptr;
  bool is_through_link_ = false;
};

}  // namespace clino

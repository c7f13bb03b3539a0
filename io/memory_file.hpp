#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace clino {

// A file in GDAL's memory, which goes with this.
class MemoryFile {
 public:
  MemoryFile(std::string_view name, std::string bytes);
  ~MemoryFile();
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::string bytes_;
};

// If an option's value is GeoJSON itself and not a path, moves it to a file in memory, and replaces
// the value with that file's path. Otherwise returns null.
std::shared_ptr<MemoryFile> hold_if_geojson(std::string& value, std::string_view option);

}  // namespace clino

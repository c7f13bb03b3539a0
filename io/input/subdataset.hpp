#pragma once

#include <string>

namespace clino {

// A name that GDAL opens, cut round the file in it: NETCDF:"dem.nc":z, GTIFF_DIR:2:dem.tif. For a
// plain path, there is nothing before or after.
struct DatasetName {
  std::string before;
  std::string path;
  std::string after;

  [[nodiscard]] std::string whole() const { return before + path + after; }
};

// A relative path is taken to be in `folder`, if that is not empty.
DatasetName split_dataset_name(const std::string& name, const std::string& folder = "");

// The file or folder that holds a name such as /vsizip/{a.zip}/b.tif; empty if it is remote.
std::string file_on_disk(const std::string& name);

// Likewise, the file on a server, as GDAL spells it. It keeps its query, which may pick the file.
std::string remote_file_in(const std::string& name);

}  // namespace clino

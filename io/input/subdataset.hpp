#pragma once

#include <string>

namespace clino {

// A GDAL dataset name, such as NETCDF:"dem.nc":z or GTIFF_DIR:2:dem.tif, split around the file path
// in it. For a plain path, `before` and `after` are empty.
struct DatasetName {
  std::string before;
  std::string path;
  std::string after;

  [[nodiscard]] std::string whole() const { return before + path + after; }
};

// Splits a dataset name. A relative path is resolved against `folder`, unless that is empty.
DatasetName split_dataset_name(const std::string& name, const std::string& folder = "");

// The local file or folder behind a name such as /vsizip/{a.zip}/b.tif. Empty if it is remote.
std::string file_on_disk(const std::string& name);

// The remote file behind a dataset name, as GDAL spells it. Empty if it is local. The URL keeps its
// query string, which may be what selects the file.
std::string remote_file_in(const std::string& name);

}  // namespace clino

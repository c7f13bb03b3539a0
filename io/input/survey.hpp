#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/grid.hpp"
#include "io/input/open_dataset.hpp"
#include "io/input/stated_unit.hpp"

namespace clino {

// `crs` may be null.
StatedUnit stated_unit(const std::string& of_band, OGRSpatialReferenceH crs);

// What is learnt by looking at an input and, through any depth of VRTs, at its sources.
struct DatasetSurvey {
  std::vector<std::string> files;  // on disk
  std::vector<StatedUnit> units;   // the input's own; or, if a VRT states none, its sources'
  std::optional<Size> block;       // of a VRT's first source, which is what really gets decoded
};

// The file that holds a path such as /vsizip/{a.zip}/b.tif, or the path itself; empty if remote.
std::string file_on_disk(std::string path);

// Throws InputError for a part that is damaged in a way that GDAL would read as zeros.
DatasetSurvey survey_dataset(const std::string& path, const OpenedDataset& input, int band,
                             const Progress& keep_going);

}  // namespace clino

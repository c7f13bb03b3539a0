#pragma once

#include <optional>
#include <string>
#include <vector>

#include "geo/cf/values.hpp"
#include "io/input/dem.hpp"
#include "io/input/open_dataset.hpp"
#include "io/input/placement.hpp"
#include "io/input/stated_heights.hpp"
#include "io/input_files.hpp"
#include "io/tiff/deflate_check.hpp"

namespace clino {

// `crs` may be null.
StatedUnit stated_unit(const std::string& of_band, OGRSpatialReferenceH crs);

// What is learnt by looking at an input and, through any depth of VRTs, at its sources.
struct DatasetSurvey {
  std::vector<InputFile> files;
  DatasetPlacement placement;
  std::vector<StatedUnit> units;  // see StatedHeights
  bool downward = false;
  VoidRules voids;              // beside the band's nodata
  std::optional<double> scale;  // if GDAL overlooks it
  double offset = 0;            // likewise
  std::optional<Size> block;    // of a VRT's first source, which is what really gets decoded
  std::vector<DeflateSource> to_verify;  // what GDAL will inflate without heed to checksums
};

// Throws InputError for a part that is damaged in a way that GDAL would read as zeros.
DatasetSurvey survey_dataset(const std::string& path, const OpenedDataset& input, int band,
                             const OpenOptions& how);

}  // namespace clino

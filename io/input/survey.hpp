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

// Combines a band's unit text with the vertical unit of `crs`, which may be null.
StatedUnit stated_unit(const std::string& of_band, OGRSpatialReferenceH crs);

// The metadata gathered from an input and, through any depth of VRTs, from its sources.
struct DatasetSurvey {
  std::vector<InputFile> files;
  DatasetPlacement placement;
  std::vector<StatedUnit> units;  // see StatedHeights
  bool downward = false;
  VoidRules voids;              // in addition to the band's nodata
  std::optional<double> scale;  // set only if GDAL overlooks the scale
  double offset = 0;            // the offset that goes with `scale`
  std::optional<Size> block;    // the block size of a VRT's first source, which is what is decoded
  std::vector<DeflateSource> to_verify;  // files whose Deflate checksums GDAL ignores
};

// Surveys an open dataset and its sources. Throws InputError if GDAL would misread any of them, as
// when a damaged part would read as zeros.
DatasetSurvey survey_dataset(const std::string& path, const OpenedDataset& input, int band,
                             const OpenOptions& how);

}  // namespace clino

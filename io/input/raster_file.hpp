#pragma once

#include "geo/georeference.hpp"
#include "io/input/bands.hpp"
#include "io/input/dem.hpp"
#include "io/input/survey.hpp"

namespace clino {

// An open raster and its metadata. The CRS is slow to read, so crs_in() reads it separately.
struct RasterFile {
  std::string path;
  OpenedDataset input;
  Bands bands;
  DatasetSurvey survey;
  Georeference place;  // after `turn` is applied
  Reorientation turn;

  [[nodiscard]] StatedHeights heights() const {
    const double offset =
        bands.rgb ? bands.rgb_offset
        : survey.scale
            ? survey.offset
            : GDALGetRasterOffset(GDALGetRasterBand(input.dataset.get(), bands.heights), nullptr);
    return {survey.units, bands.scale, survey.downward, offset};
  }
};

RasterFile open_raster_file(const Input& input, const OpenOptions& how);

// The file's horizontal CRS as WKT, or an empty string if it has none.
std::string crs_in(const RasterFile& file);

}  // namespace clino

#pragma once

#include "geo/georeference.hpp"
#include "io/input/bands.hpp"
#include "io/input/dem.hpp"
#include "io/input/survey.hpp"

namespace clino {

// One raster, open, with what it says of itself. Its CRS is slow to read, and so is read apart.
struct RasterFile {
  std::string path;
  OpenedDataset input;
  Bands bands;
  DatasetSurvey survey;
  Georeference place;  // once its cells are turned
  Turn turn;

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

// The horizontal one as WKT, or empty.
std::string crs_in(const RasterFile& file);

}  // namespace clino

#pragma once

// Views of a Byte result for the formats that hold colours, and not numbers.

#include <vector>

#include "gdal/calls.hpp"
#include "io/output/format.hpp"

namespace clino {

// A dataset with those that it reads from, which must be closed after it.
class Views {
 public:
  Views(GDALDatasetH original, std::string failure)
      : last_(original), failure_(std::move(failure)) {}
  ~Views() {
    while (!all_.empty()) all_.pop_back();
  }
  Views(const Views&) = delete;
  Views& operator=(const Views&) = delete;

  [[nodiscard]] GDALDatasetH last() const { return last_; }
  [[nodiscard]] const std::string& failure() const { return failure_; }

  // These put a further view on the last, by the flags of gdal_translate or gdalwarp.
  void translate(std::vector<std::string> flags);
  void warp(std::vector<std::string> flags, const Format& format);

 private:
  void add(GDALDatasetH view, const GdalLog& log);

  GDALDatasetH last_;
  std::string failure_;
  std::vector<Dataset> all_;
};

// Red, green, blue and alpha: the classes' colours, or else shades of grey.
void show_in_colour(Views& views);

// In degrees. `east` is over 180 if the raster crosses that meridian.
struct MapExtent {
  double west;
  double south;
  double east;
  double north;
};

// Throws OutputError if the raster has no place on Earth.
MapExtent footprint_of(const Views& views);

// KML places an image by its corners' longitudes and latitudes alone.
void fit_to_kml(Views& views, const Format& format);

}  // namespace clino

#pragma once

// Virtual (VRT) views of a Byte result, for the formats that store colours instead of values.

#include <vector>

#include "gdal/calls.hpp"
#include "io/output/format.hpp"

namespace clino {

// A chain of VRT datasets, each of which reads from the one before it. They must be closed in
// reverse order.
class VrtChain {
 public:
  VrtChain(GDALDatasetH original, std::string failure)
      : last_(original), failure_(std::move(failure)) {}
  ~VrtChain() {
    while (!all_.empty()) all_.pop_back();
  }
  VrtChain(const VrtChain&) = delete;
  VrtChain& operator=(const VrtChain&) = delete;

  [[nodiscard]] GDALDatasetH last() const { return last_; }
  [[nodiscard]] const std::string& failure() const { return failure_; }

  // translate() and warp() add a view to the end of the chain. They take the flags of
  // gdal_translate and gdalwarp, and throw OutputError on failure.
  void translate(std::vector<std::string> flags);
  void warp(std::vector<std::string> flags, const Format& format);

 private:
  void add(GDALDatasetH view, const GdalLog& log);

  GDALDatasetH last_;
  std::string failure_;
  std::vector<Dataset> all_;
};

// Adds an RGBA view, in the classes' colours if there are any and otherwise in shades of grey.
void show_in_colour(VrtChain& views);

// A bounding box in degrees. `east` is over 180 if the raster crosses the antimeridian.
struct MapExtent {
  double west;
  double south;
  double east;
  double north;
};

// Returns the extent of the last view. Throws OutputError if the raster cannot be located on Earth.
MapExtent footprint_of(const VrtChain& views);

// Adds a view that is warped to longitude and latitude, since KML places an image only by the
// longitudes and latitudes of its corners.
void fit_to_kml(VrtChain& views, const Format& format);

}  // namespace clino

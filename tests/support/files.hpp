#pragma once

// DEMs on disk, made and read through GDAL alone.

#include <gmock/gmock.h>

#include <filesystem>
#include <functional>
#include <set>

#include "clino/clino.hpp"
#include "core/platform/path.hpp"
#include "gdal/calls.hpp"
#include "geo/georeference.hpp"
#include "tests/support/raster.hpp"

namespace clino::testing {

Path source_dir();

inline bool has_driver(const char* name) {
  register_drivers();
  return GDALGetDriverByName(name) != nullptr;
}

// An empty folder that is removed with this.
class Folder {
 public:
  Folder();
  ~Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  std::string operator/(const std::string& name) const { return path_ / name; }
  [[nodiscard]] std::set<std::string> names() const;  // hidden ones too

 private:
  Path path_;
};

struct DemFile {
  std::string driver = "GTiff";
  GDALDataType type = GDT_Float32;
  std::string crs = "EPSG:32632";
  std::optional<GeoTransform> transform = GeoTransform{500000, 10, 0, 5100000, 0, -10};
  std::optional<double> nodata;
  std::string unit;
  int bands = 1;
  std::vector<std::string> options;
  std::function<void(GDALDatasetH)> finish;
};

// These return the path.
std::string write_dem(const std::string& path, const Raster<double>& heights,
                      const DemFile& file = {});
std::string write_text(const std::string& path, std::string_view bytes);
std::string translate(const std::string& from, const std::string& to,
                      const std::vector<std::string>& flags);
std::string build_vrt(const std::string& path, const std::vector<std::string>& sources);

void write_band(GDALRasterBandH band, const Raster<double>& cells);

// A hillside of 30 degrees on the default DemFile's cells, with heights in units of `metres`.
Raster<double> hillside(Size size = {12, 12}, double metres = 1);

// Rough terrain with a few voids, as NaN.
Raster<double> rough_ground(Size size);

Dataset open_file(const std::string& path);
std::string read_bytes(const std::string& path);

// Nodata becomes NaN.
Raster<float> read_band(GDALRasterBandH band);
Raster<float> read_raster(const std::string& path);

struct Slope {
  Report report;
  Raster<float> cells;
};

// With the check on, which must pass.
Slope slope_of(const std::string& input, Options options = {});

// The message of the Error that the job throws, which must leave no file.
std::string refusal_of(const std::string& input, const Options& options = {});

}  // namespace clino::testing

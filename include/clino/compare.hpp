#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "clino/options.hpp"

#pragma GCC visibility push(default)
namespace clino {

/// How two rasters, or two folders of rasters, differ.
struct Comparison {
  struct Cell {
    std::string file;  ///< within the folders; empty for two files
    int band = 1;
    std::int64_t column = 0;
    std::int64_t row = 0;
    std::optional<double> x;  ///< of its centre, if the raster says where it lies
    std::optional<double> y;
    double a = 0;  ///< NaN for a void
    double b = 0;
  };

  double tolerance = 0;
  std::int64_t cells = 0;              ///< that were compared
  double max_difference = 0;           ///< among cells that have a value in both
  std::int64_t cells_over = 0;         ///< whose difference is over the tolerance
  std::int64_t nodata_mismatches = 0;  ///< cells that have a value in only one

  /// The cell with the largest difference. If that is within the tolerance, the first cell that has
  /// a value in only one raster comes before it.
  std::optional<Cell> worst;

  /// A sentence for each size, grid, CRS or number of bands that differs, and for each raster that
  /// only one folder has. Cells are compared only where the sizes agree.
  std::vector<std::string> mismatches;

  [[nodiscard]] bool equal() const {
    return cells_over == 0 && nodata_mismatches == 0 && mismatches.empty();
  }
};

/// Compares every band, after its scale and offset. An aspect that clino wrote is compared round
/// the circle. Of `execution`, only the threads and GDAL's settings matter. Throws InputError if
/// either cannot be read.
Comparison compare(const std::string& a, const std::string& b, double tolerance = 0,
                   const ExecutionOptions& execution = {}, const Progress& progress = {});

/// As the command prints it with --json.
std::string to_json(const Comparison& comparison);

/// As the command prints it without.
std::string to_text(const Comparison& comparison);

}  // namespace clino
#pragma GCC visibility pop

#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "clino/arrays.hpp"
#include "clino/input.hpp"

#pragma GCC visibility push(default)
namespace clino {

/// A rectangle of cells. Columns and rows count from 0, from the top left.
struct Window {
  std::int64_t column = 0;
  std::int64_t row = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;
};

/// What a file of a product would say of its cells.
struct ProductDescription {
  struct Class {
    std::string name;
    std::array<std::uint8_t, 4> colour;  ///< red, green, blue and alpha
  };

  std::string name;
  std::string unit;
  bool is_byte = false;        ///< whether its values are rounded and stored as Byte
  std::vector<Class> classes;  ///< of the values from 1 up, if it has classes
  std::map<std::string, std::string> metadata;
};

/// A DEM that stays open, for computing any part of it. Units, distances, north and the size of
/// windows are all decided at opening, so each part has the bits that it has in a job on the whole.
/// Any number of threads may use one at once. Copies are cheap, and share the open DEM.
class Terrain {
 public:
  /// Decoded blocks are kept in a cache of `options.execution.memory` bytes, or else of 256 MiB.
  /// With a bbox or a clip, the terrain is that part of the DEM. Options for output files are
  /// refused. An Input::dataset() must stay open while this lives, and must not be used during any
  /// call of it. Any classes in the options are of the product `classified`, and of no other.
  explicit Terrain(const Input& input, const Options& options = {},
                   const std::string& classified = "slope");

  [[nodiscard]] std::int64_t width() const;
  [[nodiscard]] std::int64_t height() const;
  [[nodiscard]] std::optional<std::array<double, 6>> transform() const;  ///< GDAL's geotransform
  [[nodiscard]] const std::string& crs() const;  ///< WKT; empty if it has none

  /// The cells that a box overlaps. Without a `crs`, the box is in the terrain's own. Throws
  /// InputError if it misses the terrain.
  [[nodiscard]] Window window_of(const Bbox& box, const std::string& crs = "") const;

  /// Computes a window of a product, or of "elevation", as Float32 with NaN for nodata. If the
  /// product has classes, the results are their numbers, from 1.
  void read(const std::string& product, const Window& window, const ResultView& out) const;

  /// The same for several products from one read.
  void read(const std::vector<std::string>& products, const Window& window,
            std::span<const ResultView> out, const Progress& progress = {}) const;

  /// As clino::stats(), with the questions that the terrain was opened with, or with others. If
  /// there are zones, only the blocks under them are read, and the report has no figures for the
  /// whole.
  [[nodiscard]] Report stats() const;
  [[nodiscard]] Report stats(const Questions& questions, const Progress& progress = {}) const;

  [[nodiscard]] ProductDescription describe(const std::string& product) const;

  /// The options that it was opened with.
  [[nodiscard]] const Options& options() const;

  /// What has had to be assumed so far. Reading may add to the end.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace clino
#pragma GCC visibility pop

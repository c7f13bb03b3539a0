#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/product.hpp"
#include "io/distance/matrix.hpp"
#include "io/output/staging.hpp"
#include "io/picture/samples.hpp"

namespace clino {

// What a picture shows.
struct Subject {
  std::string name;
  std::string unit;
  Nature nature;
  std::vector<double> breaks;  // if any, classes are drawn
  Size raster;
  Matrix steps;  // of a column and of a row: east and north on the ground, at the centre
  bool in_metres;
};

// A map of a result over its hillshade, with north up, a legend and a scale bar.
class Preview {
 public:
  static constexpr int width = 1600;

  explicit Preview(Subject subject);

  Samples& values() { return values_; }
  Samples* shade() { return shade_ ? &*shade_ : nullptr; }  // null if the values are a hillshade

  // What the samples take.
  [[nodiscard]] Index bytes() const { return 2 * values_.size().cells() * Index{sizeof(float)}; }

  void write_png(const Staging& staging) const;

 private:
  Subject subject_;
  Matrix pixels_;  // of a column and of a row: right and down
  Size map_;       // in pixels
  Size upright_;   // the raster's sides in pixels, before it is turned
  Samples values_;
  std::optional<Samples> shade_;
};

}  // namespace clino

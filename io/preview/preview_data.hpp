#pragma once

// What passes between the library and its drawing module.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/product.hpp"
#include "geo/length_unit.hpp"
#include "geo/matrix.hpp"
#include "io/colour.hpp"
#include "io/preview/samples.hpp"

namespace clino {

constexpr int preview_width = 1600;

// What a preview shows.
struct PreviewSubject {
  std::string name;
  std::string unit;
  ValueKind value_kind;
  std::vector<double> breaks;  // if any, classes are drawn
  Size raster;
  Matrix steps;  // of a column and of a row: east and north on the ground, at the centre
  std::optional<LengthUnit> map_unit;          // if it is known
  std::vector<std::optional<Colour>> colours;  // of the classes, if they are not transparent
};

// All that a preview is drawn from.
struct PreviewData {
  PreviewSubject subject;
  Matrix pixels;  // of a column and of a row: right and down
  Size map;       // in pixels
  Size upright;   // the raster's sides in pixels, before it is turned
  Samples values;
  std::optional<Samples> shade;  // none if the values are a hillshade
};

// Fills in rows of `preview_width` RGBA pixels. Throws OutputError.
extern "C" [[gnu::visibility("default")]] void clino_draw(const PreviewData& data,
                                                          std::vector<std::uint8_t>& rgba);

}  // namespace clino

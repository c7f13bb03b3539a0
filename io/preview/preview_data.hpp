#pragma once

// The data that the library passes to its drawing module.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "clino/report.hpp"
#include "core/product.hpp"
#include "geo/length_unit.hpp"
#include "geo/matrix.hpp"
#include "geo/zones/rings.hpp"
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
  Matrix steps;  // ground distance east and north per column and per row, at the centre
  std::optional<LengthUnit> map_unit;           // if it is known
  std::vector<std::optional<Colour>> colours;   // for each class; nullopt if transparent
  std::span<const ProductCategory> categories;  // if any, they name the classes
  bool has_conditions = false;  // if so, the ground that fails them is drawn as a bare hillshade

  // Whether the values are grey and look like the ground, so that no hillshade is laid over them.
  [[nodiscard]] bool shows_relief() const {
    return (value_kind == ValueKind::shade || value_kind == ValueKind::exposure) && breaks.empty();
  }
};

// All that a preview is drawn from.
struct PreviewData {
  PreviewSubject subject;
  Matrix pixels;  // pixels right and down per column and per row
  Size map;       // in pixels
  Size upright;   // the raster's size in pixels, before it is rotated to north up
  Samples values;
  std::optional<Samples> shade;  // none if the values show all the relief themselves
  std::vector<Ring> outlines;    // of the zones, in columns and rows; a point has one vertex
};

// Draws the preview into `rgba`, as rows of `preview_width` RGBA pixels. Throws OutputError.
extern "C" [[gnu::visibility("default")]] void clino_draw(const PreviewData& data,
                                                          std::vector<std::uint8_t>& rgba);

// The same for the profiles of a grade report's lines. `colours` has one for each class.
extern "C" [[gnu::visibility("default")]] void clino_draw_profiles(
    const Report& report, const std::vector<std::optional<Colour>>& colours, ReportLengthUnit unit,
    std::vector<std::uint8_t>& rgba);

}  // namespace clino

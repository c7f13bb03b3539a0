#pragma once

#include <string_view>

#include <algorithm>
#include <vector>
#include "clino/options.hpp"
#include "core/halo.hpp"

namespace clino {

struct ReferenceCell;

// What a product's formula is given.
enum class Needs {
  gradient,  // on the ground
  heights,   // of the neighbourhood alone, and so no distances
  both,
};

// What it is computed from with --over, in place of the nine cells.
enum class Fit {
  none,       // it has no meaning there
  plane,      // by least squares
  quadratic,  // likewise
  mean,       // the plane through the cells but the centre; in a whole window, their mean
  range,      // from the lowest to the highest
};

// What its values mean, which decides how they are stored, totalled and drawn.
enum class ValueKind {
  magnitude,  // from 0 up
  deviation,  // either side of 0
  direction,  // degrees round a circle
  shade,      // from 1 to 255; a Byte in files
};

// How large a product's values are. Both limits are powers of two, and hold for either sign.
struct ValueRange {
  std::string_view unit;                // empty for the heights' own
  float usual_limit;                    // statistics are slower beyond it
  float histogram_limit = usual_limit;  // if it is less, the histogram has a tail beyond it
  int bins_per_bar = 64;                // of the histogram that is reported
  float percentile_step = 0x1p-8F;      // a power of two
};

// What one stored step of height is.
struct HeightStep {
  double in_unit = 1;
  double in_metres = 1;
  int usual_bits = 14;  // real ground is within 2^this of them from 0; see FixedPoint
  double zero = 0;      // the elevation of a stored 0, in the unit
};

// Of a stencil whose `over`, if it has one, is in cells.
constexpr Reach reach_of(const Stencil& stencil) {
  return stencil.over ? Reach{stencil.over->columns / 2, stencil.over->rows / 2} : Reach{1, 1};
}

// All that the rest of clino knows of a product. kernels/products/ defines them.
struct Product {
  std::string_view name;
  std::string_view summary;  // empty for one that only gdaldem has
  Needs needs = Needs::gradient;
  ValueKind value_kind = ValueKind::magnitude;
  Fit fit = Fit::plane;

  // The list fills in the rest.
  ValueRange (*range)(const Stencil&) = nullptr;
  Reach (*reach)(const Stencil&) = nullptr;

  // How far a result (NaN for nodata) is from the float64 one, on a scale where Float32 arithmetic
  // keeps within CheckResult::tolerance. NaN if only one of the two has a value.
  double (*error)(double result, const ReferenceCell&, const Stencil&) = nullptr;

  // The heights themselves, which have no formula and are never a job's result.
  [[nodiscard]] constexpr bool is_elevation() const { return name == "elevation"; }

  [[nodiscard]] constexpr bool is_direction() const { return value_kind == ValueKind::direction; }
  [[nodiscard]] constexpr bool has_azimuths() const {
    return is_direction() || value_kind == ValueKind::shade;
  }
};

inline bool needs_distances(const std::vector<const Product*>& products) {
  return std::ranges::any_of(products,
                             [](const Product* one) { return one->needs != Needs::heights; });
}

}  // namespace clino

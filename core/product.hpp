#pragma once

// What the rest of clino knows of a product. Each is defined by one file in kernels/products/.

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "clino/options.hpp"
#include "core/halo.hpp"

namespace clino {

struct ReferenceCell;

// The kind of kernel that computes a product, and the kind of reference that checks it.
enum class Family {
  elevation,       // the heights themselves, which can be measured but are never a job's result
  three_by_three,  // a formula of a cell and its eight neighbours
  fitted_window,   // the same formula, of a surface that is fitted to a wider window
  rays,            // a search for the horizon along rays from the cell
};

// The rays of a product of that family. Products with the same rays share one search.
enum class Rays {
  none,
  fan,           // Horizon::directions rays, evenly spaced on the ground
  compass,       // the grid's eight directions
  sun_at_time,   // one ray, towards the sun
  sun_over_day,  // a ray towards the sun for every few minutes of a day
};

constexpr bool is_of_openness(CurvatureKind kind) {
  return kind == CurvatureKind::positive || kind == CurvatureKind::negative;
}

// What a product's formula is given.
enum class Needs {
  gradient,  // the gradient on the ground, which takes the distances between cells
  heights,   // the neighbours' heights alone, and so no distances
  both,
};

// The surface that stands for a wider window.
enum class Fit {
  none,       // the product is defined only for a 3x3 window
  plane,      // by least squares
  quadratic,  // by least squares
  mean,       // the plane through all cells but the centre; in a full window, it gives their mean
  range,      // the lowest and the highest height
};

// What a product's values mean, which decides how they are stored, totalled and drawn.
enum class ValueKind {
  magnitude,  // from 0 up
  deviation,  // either side of 0
  direction,  // degrees round a circle
  shade,      // from 1 to 255; a Byte in files
  exposure,   // from 0 up, where more is brighter; drawn in grey, with no hillshade
  category,   // an index into Product::categories, counted from 1
};

struct ProductCategory {
  std::string_view name;
  std::string_view colour;  // as --colors takes it
};

// How large a product's values are. Both limits are powers of two, and hold for either sign.
struct ValueRange {
  std::string_view unit;                // empty if it is the heights' unit
  float usual_limit;                    // statistics are slower for values beyond it
  float histogram_limit = usual_limit;  // if under usual_limit, a coarser tail follows
  int bins_per_bar = 64;                // fine bins in each bar of the reported histogram
  float percentile_step = 0x1p-8F;      // the resolution of percentiles; a power of two
};

// The scale and offset of stored heights. A step is a difference of 1 in the stored value.
struct HeightStep {
  double in_unit = 1;
  double in_metres = 1;
  int usual_bits = 14;  // real ground lies within 2^usual_bits steps of 0; see FixedPoint
  double zero = 0;      // the elevation of a stored 0, in the heights' unit
};

// What it takes to compute a product with given parameters.
struct Footprint {
  Family family = Family::three_by_three;
  Reach reach;
  int scratch_planes = 0;               // window-sized buffers that the kernel allocates
  int padded_planes = 0;                // the same, of the window with its halo
  double samples = 0;                   // about how many heights a cell reads along its rays
  std::string_view ignored_parameters;  // options that the other parameters make meaningless
};

struct Product {
  std::string_view name;
  std::string_view summary;     // empty for a product that only gdaldem has
  std::string_view parameters;  // the names of the options that it takes, with spaces between
  Needs needs = Needs::gradient;
  ValueKind value_kind = ValueKind::magnitude;
  Fit fit = Fit::plane;
  std::span<const ProductCategory> categories;
  Rays rays = Rays::none;
  bool is_of_aspect =
      false;  // whether it says which way the ground faces, and so has aspect's north

  // kernels/catalogue.cpp fills in the rest from the product's functions of the same names. Any
  // distance in the Stencil must have been resolved to cells.
  ValueRange (*range)(const Stencil&) = nullptr;
  Footprint (*footprint)(const Stencil&) = nullptr;

  // Returns how far a result (NaN for nodata) is from the float64 reference, scaled so that Float32
  // arithmetic stays within CheckResult::tolerance. Returns NaN if only one of the two has a value.
  double (*error)(double result, const ReferenceCell&, const Stencil&) = nullptr;

  [[nodiscard]] bool takes(std::string_view option) const;
  [[nodiscard]] bool is_elevation() const { return footprint({}).family == Family::elevation; }
  [[nodiscard]] constexpr bool is_direction() const { return value_kind == ValueKind::direction; }
  [[nodiscard]] bool has_rays() const { return rays != Rays::none; }
  [[nodiscard]] constexpr bool follows_sun() const {
    return rays == Rays::sun_at_time || rays == Rays::sun_over_day;
  }
  [[nodiscard]] bool has_azimuths() const { return takes("north"); }
};

inline bool needs_distances(const std::vector<const Product*>& products) {
  return std::ranges::any_of(products,
                             [](const Product* one) { return one->needs != Needs::heights; });
}

}  // namespace clino

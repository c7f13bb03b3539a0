#pragma once

#include <string_view>

#include "clino/options.hpp"

namespace clino {

struct Exact;

// What a product's formula is given.
enum class Needs {
  gradient,  // on the ground
  heights,   // the window alone, and so no distances
  both,
};

// What its values mean, which decides how they are stored, reduced and drawn.
enum class Nature {
  magnitude,  // from 0 up
  deviation,  // either side of 0
  direction,  // degrees round a circle
  shade,      // from 1 to 255; a Byte in files
};

struct Scale {
  std::string_view unit;  // empty for the heights' own
  float usual_limit;      // a power of two; statistics are slower beyond it
};

// What one stored step of height is.
struct HeightStep {
  double in_unit = 1;
  double in_metres = 1;
};

// All that the rest of clino knows of a product. kernels/products/ defines them.
struct Product {
  std::string_view name;
  std::string_view summary;  // empty for one that only gdaldem has
  std::string_view options;  // those of its own that it reads, between spaces
  Needs needs = Needs::gradient;
  Nature nature = Nature::magnitude;

  // The list fills in the rest.
  Scale (*scale)(const Stencil&) = nullptr;

  // How far a result (NaN for nodata) is from the float64 one, on a scale where Float32 arithmetic
  // keeps within CheckResult::tolerance. NaN if only one of the two has a value.
  double (*error)(double result, const Exact&, const Stencil&) = nullptr;

  [[nodiscard]] bool reads(const std::string& option) const {
    return options.find(' ' + option + ' ') != std::string_view::npos;
  }
};

}  // namespace clino

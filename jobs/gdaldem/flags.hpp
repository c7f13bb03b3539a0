#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clino/options.hpp"

namespace clino::like_gdaldem {

// gdaldem's command line.
struct Flags {
  std::string mode;  // in lower case
  std::string input;
  std::string colours;  // of color-relief
  std::string output;
  int band = 1;
  OutputOptions writing{.overwrite = true};
  bool compute_edges = false;

  std::string formula;  // the product that the mode and its flags come to
  Stencil stencil{.edges = Edges::nodata, .voids = Voids::propagate};
  std::optional<CellSize> scale;  // heights' units in one of the map's
  double z = 1;
  bool trigonometric = false;
  bool zero_for_flat = false;
  std::vector<std::string> relief_flags;
};

// Throws UsageError for what gdaldem refuses.
Flags parse_flags(const std::vector<std::string>& arguments);

}  // namespace clino::like_gdaldem

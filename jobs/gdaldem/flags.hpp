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
  std::string colours;  // the path of color-relief's colour file
  std::string output;
  int band = 1;
  OutputOptions writing{.overwrite = true};
  bool compute_edges = false;

  std::string formula;  // the name of the product that the mode and its flags select
  Stencil stencil{.edges = Edges::nodata, .voids = Voids::propagate};
  std::optional<CellSize> scale;  // height units per map unit, from -s or -xscale and -yscale
  double z = 1;
  bool trigonometric = false;
  bool zero_for_flat = false;
  std::vector<std::string> relief_flags;
};

// Parses the arguments, which start with the mode. Throws UsageError for any that gdaldem refuses.
Flags parse_flags(const std::vector<std::string>& arguments);

}  // namespace clino::like_gdaldem

#pragma once

#include <optional>
#include <string>
#include <vector>

namespace clino {

// What a band says of its heights' unit, and the vertical CRS beside it.
struct StatedUnit {
  std::string band;
  std::optional<double> vertical_metres;
  std::string vertical_name;

  [[nodiscard]] bool empty() const { return band.empty() && !vertical_metres; }
  bool operator==(const StatedUnit&) const = default;
};

// What an input says of its stored values.
struct StatedHeights {
  std::vector<StatedUnit> units;  // its own; or, if it is a VRT that states none, its sources'
  double scale = 1;
  bool downward = false;  // they are depths
  double offset = 0;      // added after the scale
};

}  // namespace clino

#pragma once

#include <optional>
#include <string>
#include <vector>

namespace clino {

// The height unit as a band states it, and as the dataset's vertical CRS states it.
struct StatedUnit {
  std::string band;
  std::optional<double> vertical_metres;
  std::string vertical_name;

  [[nodiscard]] bool empty() const { return band.empty() && !vertical_metres; }
  bool operator==(const StatedUnit&) const = default;
};

// What an input's metadata says about its stored values.
struct StatedHeights {
  // The input's own unit or, for a VRT that states none, the units of its sources.
  std::vector<StatedUnit> units;
  double scale = 1;
  bool downward = false;  // the values are depths
  double offset = 0;      // added after the scale
};

}  // namespace clino

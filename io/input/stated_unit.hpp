#pragma once

#include <optional>
#include <string>

namespace clino {

// What a band says of its heights' unit, and the vertical CRS beside it.
struct StatedUnit {
  std::string band;
  std::optional<double> vertical_metres;
  std::string vertical_name;

  [[nodiscard]] bool empty() const { return band.empty() && !vertical_metres; }
  bool operator==(const StatedUnit&) const = default;
};

}  // namespace clino

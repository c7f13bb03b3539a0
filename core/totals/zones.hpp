#pragma once

#include <string>
#include <vector>

#include "core/totals/tally.hpp"

namespace clino {

struct ZoneName {
  ZoneId id;
  std::string text;
  bool is_number;
};

// Which cells belong to which zones. A cell may be in several.
class Zones {
 public:
  virtual ~Zones() = default;

  // Has each zone cover its cells of the window. Safe to call from many threads.
  virtual void cover(const Rect& window, Tally& tally) = 0;

  // All the zones, in the order of a report, given those that some window met.
  [[nodiscard]] virtual std::vector<ZoneName> list(std::vector<ZoneId> met) const = 0;
};

}  // namespace clino

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/totals/tally.hpp"

namespace clino {

struct ZoneName {
  ZoneId id;
  std::string text;
  bool is_number;
  int dimension = 2;           // 2 for polygons, 1 for lines and 0 for points
  std::optional<double> size;  // in square metres, metres or points; if unset, its cells' area
  bool is_on_dem = false;      // true if the zone is known to lie on the DEM
};

// Which cells belong to which zones. A cell may be in several.
class Zones {
 public:
  virtual ~Zones() = default;

  // Calls Tally::cover() for each zone's cells in the window. Safe to call from many threads.
  virtual void cover(const Rect& window, Tally& tally) = 0;

  // Whether the zones are made of raster cells, and so have no ZoneName::size.
  [[nodiscard]] virtual bool are_cells() const { return false; }

  // Whether a zone can cover part of a cell, and so needs to know which cells a finer grid splits.
  [[nodiscard]] virtual bool take_parts() const { return false; }

  // Returns the number of zones, or 0 if that is not known before the pass.
  [[nodiscard]] virtual Index count() const { return 0; }

  // Returns areas outside which no zone has a cell, or nullopt if they are not known.
  [[nodiscard]] virtual std::optional<std::vector<Rect>> occupied() const { return std::nullopt; }

  // Returns all the zones in the report's order. `met` lists the zones that some window touched.
  [[nodiscard]] virtual std::vector<ZoneName> list(std::vector<ZoneId> met) const = 0;
};

}  // namespace clino

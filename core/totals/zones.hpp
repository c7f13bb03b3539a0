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
  int dimension = 2;           // of polygons; 1 for lines and 0 for points
  std::optional<double> size;  // in square metres, metres or points; else it is that of its cells
  bool is_on_dem = false;      // if that is known
};

// Which cells belong to which zones. A cell may be in several.
class Zones {
 public:
  virtual ~Zones() = default;

  // Has each zone cover its cells of the window. Safe to call from many threads.
  virtual void cover(const Rect& window, Tally& tally) = 0;

  // Whether they are made of cells, and so have no sizes of their own.
  [[nodiscard]] virtual bool are_cells() const { return false; }

  // Whether any can have a part of a cell, and so needs to know where a finer grid splits one.
  [[nodiscard]] virtual bool take_parts() const { return false; }

  // How many there are, if that is known before the pass.
  [[nodiscard]] virtual Index count() const { return 0; }

  // Areas outside which no zone has a cell, if those are known.
  [[nodiscard]] virtual std::optional<std::vector<Rect>> occupied() const { return std::nullopt; }

  // All the zones, in the order of a report, given those that some window met.
  [[nodiscard]] virtual std::vector<ZoneName> list(std::vector<ZoneId> met) const = 0;
};

}  // namespace clino

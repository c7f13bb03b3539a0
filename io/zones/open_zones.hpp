#pragma once

#include <memory>
#include <string>
#include <vector>

#include "clino/options.hpp"
#include "core/totals/zones.hpp"
#include "core/warnings.hpp"
#include "io/input/dem.hpp"
#include "io/input_files.hpp"

namespace clino {

struct OpenedZones {
  std::unique_ptr<Zones> zones;
  std::vector<InputFile> files;
};

// What zones need to know of a DEM.
struct ZoneGrid {
  explicit ZoneGrid(const Dem& dem);

  Georeference place;
  Rect wanted;
  std::optional<Matrix> steps;  // see Ruler
  double cell_area;
};

// The zones of `questions`. Null if it has none.
OpenedZones open_zones(const Questions& questions, const Dem& dem, Warnings& warnings,
                       const Progress& keep_going);
OpenedZones open_zones(const Questions& questions, const ZoneGrid& grid, Warnings& warnings,
                       const Progress& keep_going);

}  // namespace clino

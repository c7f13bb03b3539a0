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

struct KeptShapes;

struct OpenedZones {
  std::unique_ptr<Zones> zones;
  std::vector<InputFile> files;
  std::shared_ptr<const KeptShapes> shapes;  // if they were asked for, and the zones are shapes
};

// What zones need to know of a DEM.
struct ZoneGrid {
  explicit ZoneGrid(const Dem& dem);

  Georeference place;
  Rect wanted;
  std::optional<Matrix> steps;  // see Ruler
  double cell_area;
};

// The zones of `questions`. Null if it has none. `keeps_shapes` is for zones_over().
OpenedZones open_zones(const Questions& questions, const Dem& dem, Warnings& warnings,
                       const Progress& keep_going, bool keeps_shapes = false);
OpenedZones open_zones(const Questions& questions, const ZoneGrid& grid, Warnings& warnings,
                       const Progress& keep_going, bool keeps_shapes = false);

// The same zones on another grid of a mixed set, with no second reading. They can cover windows,
// but only `first` can list them.
std::unique_ptr<Zones> zones_over(const OpenedZones& first, const Questions& questions,
                                  const Dem& dem, Warnings& warnings, const Progress& keep_going);

}  // namespace clino

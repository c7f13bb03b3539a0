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
  std::shared_ptr<const KeptShapes> shapes;  // set only for vector zones, with `keeps_shapes`
};

// What zones need to know of a DEM.
struct ZoneGrid {
  explicit ZoneGrid(const Dem& dem);

  Georeference place;
  Rect wanted;
  std::optional<Matrix> steps;  // see Ruler
  double cell_area;
};

// Opens the zones that `questions` names; the result's `zones` is null if it names none. Set
// `keeps_shapes` if the result will be passed to zones_over(). Throws InputError if the file cannot
// be used, and UsageError if a field or a layer is given for a raster.
OpenedZones open_zones(const Questions& questions, const Dem& dem, Warnings& warnings,
                       const Progress& keep_going, bool keeps_shapes = false);
OpenedZones open_zones(const Questions& questions, const ZoneGrid& grid, Warnings& warnings,
                       const Progress& keep_going, bool keeps_shapes = false);

// Places the same zones on another grid of a mixed set, without reading their shapes again. The
// result supports Zones::cover(), but Zones::list() must be called on `first`.
std::unique_ptr<Zones> zones_over(const OpenedZones& first, const Questions& questions,
                                  const Dem& dem, Warnings& warnings, const Progress& keep_going);

}  // namespace clino

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "clino/options.hpp"
#include "core/totals/zones.hpp"
#include "core/warnings.hpp"
#include "geo/georeference.hpp"
#include "io/input_files.hpp"

namespace clino {

struct OpenedZones {
  std::unique_ptr<Zones> zones;
  std::vector<InputFile> files;
};

// The zones of `questions`, on the grid of a DEM. Null if it has none.
OpenedZones open_zones(const Questions& questions, const Georeference& dem, Warnings& warnings,
                       const Progress& keep_going);

}  // namespace clino

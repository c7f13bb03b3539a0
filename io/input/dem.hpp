#pragma once

#include <memory>
#include <string>
#include <vector>

#include "clino/options.hpp"
#include "core/metric.hpp"
#include "core/source.hpp"
#include "core/warnings.hpp"
#include "io/georeference.hpp"

namespace clino {

// Several times a 1 m mosaic of Europe. A header that claims more is taken to be damaged.
inline constexpr Index max_raster_cells = Index{1} << 46;

// An input with everything settled that the file and the options have to say about it.
struct Dem {
  std::unique_ptr<Source> source;
  std::unique_ptr<Geometry> geometry;
  Georeference place;
  Distance distance = Distance::map;  // never automatic
  std::string height_unit;
  std::vector<std::string> files;  // on disk: all that it is read from, through any VRT or archive
  double stored_fraction = 1;      // below 1 for a sparse file
};

// `keep_going` is asked now and then during a slow opening; false throws Cancelled.
Dem open_dem(const std::string& path, const InputOptions& options, Warnings& warnings,
             const Progress& keep_going = {});

}  // namespace clino

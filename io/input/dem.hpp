#pragma once

#include <memory>
#include <string>
#include <vector>

#include "clino/arrays.hpp"
#include "clino/input.hpp"
#include "clino/options.hpp"
#include "core/metric.hpp"
#include "core/product.hpp"
#include "core/source.hpp"
#include "core/warnings.hpp"
#include "geo/cf/placement.hpp"
#include "geo/length_unit.hpp"
#include "geo/matrix.hpp"
#include "io/input/stated_heights.hpp"
#include "io/input_files.hpp"

namespace clino {

// Several times a 1 m mosaic of Europe. A header that claims more is taken to be damaged.
inline constexpr Index max_raster_cells = Index{1} << 46;

class Outlines;

// An input with everything settled that the file and the options have to say about it.
struct Dem {
  std::string name;  // for messages
  std::unique_ptr<Source> source;
  std::unique_ptr<MetricSource> metric_source;
  Georeference place;
  Index wrap_columns = 0;             // see Extent
  Distance distance = Distance::map;  // never automatic
  std::optional<double> cell_area;    // in square metres, if all cells have the same
  HeightStep step;
  std::string height_unit;
  std::vector<InputFile> files;  // all that it is read from, through any VRT or archive

  // See io/area.hpp.
  std::optional<Rect> area;
  std::shared_ptr<const Outlines> clip;

  // In square metres, if its areas are to be added to those of other grids: what they count in.
  std::optional<double> shared_cell_area;
};

struct OpenOptions {
  const InputOptions& options;
  North north;
  bool needs_distances;
  Warnings& warnings;
  const Progress& keep_going;  // asked now and then during a slow opening
  int threads = 1;
  std::function<Reach(const Dem&)> reach;  // of the job, once distances are known
  bool with_azimuths = false;
  bool only_cells =
      false;  // it was surveyed before, so its CRS, which is slow to read, may be left
};

// Everything but the source. Any CRS that the user gives takes the place of place.crs.
Dem settle_dem(const std::string& name, Georeference place, const StatedHeights& heights,
               const OpenOptions& how);

// With no source.
Dem dem_of_array(const GridDescription& grid, Warnings& warnings);
Dem dem_of_variable(const CfVariable& variable, const OpenOptions& how);

// If the grid's north is far from the true one, which aspects and suns are usually meant from.
void warn_of_grid_north(const Dem& dem, Warnings& warnings);

std::string name_of(const Input& input);

// A cell's Metric.
Matrix metric_at(const Dem& dem, Index x, Index y);

// One column step and one row step, in metres east and north, at or near the raster's centre.
Matrix typical_steps(const Dem& dem);

// The unit of its CRS's axes, or metres for lat/lon. Nothing if it has no CRS.
std::optional<LengthUnit> map_unit_of(const Dem& dem);

}  // namespace clino

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "clino/arrays.hpp"
#include "clino/input.hpp"
#include "clino/options.hpp"
#include "core/metric.hpp"
#include "core/pipeline/source.hpp"
#include "core/product.hpp"
#include "core/totals/words.hpp"
#include "core/warnings.hpp"
#include "geo/cf/placement.hpp"
#include "geo/length_unit.hpp"
#include "geo/matrix.hpp"
#include "io/input/height_check.hpp"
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

  bool has_distances = true;  // else the metric is a stand-in, which only heights' products may use
  bool height_unit_is_assumed = false;
  bool map_unit_is_assumed = false;  // nothing says what its cells are in, so they count as metres
  HeightRules height_rules;
  std::optional<AreaSteps>
      area_steps;  // if its cells differ in area, or are added to another grid's

  North north = North::grid;  // of its aspects; never automatic
  // For aspects alone, if they are from true north and `metric_source` is from the grid's.
  std::unique_ptr<MetricSource> true_north_source;
};

struct OpenOptions {
  const InputOptions& options;
  North north;
  bool needs_distances;
  Warnings& warnings;
  const Progress& keep_going;  // asked now and then during a slow opening
  int threads = 1;
  std::function<Reach(const Dem&)> reach;  // of the job, once distances are known
  bool with_directions = false;            // whether any product is an aspect
  bool only_cells =
      false;  // it was surveyed before, so its CRS, which is slow to read, may be left
};

// Everything but the source. Any CRS that the user gives takes the place of place.crs.
Dem resolve_dem(const std::string& name, Georeference place, const StatedHeights& heights,
                const OpenOptions& how);

// With no source.
Dem dem_of_array(const GridDescription& grid, Warnings& warnings);
Dem dem_of_variable(const CfVariable& variable, const OpenOptions& how);

// Has a Dem whose distances are from the grid's north measure its aspects from the true one.
void use_true_north(Dem& dem, const OpenOptions& how);

// What those products need beside the Dem's usual metric; null if nothing.
inline const MetricSource* true_north_for(const std::vector<const Product*>& products,
                                          const Dem& dem) {
  return std::ranges::any_of(products, &Product::is_direction) ? dem.true_north_source.get()
                                                               : nullptr;
}

// The steps in which the areas of these grids' cells are counted, so that they can be added up.
AreaSteps area_steps_for(const std::vector<const Dem*>& dems);

std::string name_of(const Input& input);

// A cell's Metric.
Matrix metric_at(const Dem& dem, Index x, Index y);

// One column step and one row step, in metres east and north, on a net with so many meshes each way
// over some cells. The centre comes first. Places that are off the ground are left out.
std::vector<Matrix> steps_over(const Dem& dem, const Rect& cells, int meshes);

// The same at or near the centre of the job's area. Throws InputError if it is on no ground.
Matrix typical_steps(const Dem& dem);

// The unit of its CRS's axes, or metres for lat/lon. Nothing if it has no CRS.
std::optional<LengthUnit> map_unit_of(const Dem& dem);

}  // namespace clino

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

// Several times the size of a 1 m mosaic of Europe. A header that claims more cells is taken to be
// damaged.
inline constexpr Index max_raster_cells = Index{1} << 46;

class Outlines;

// An input DEM, with its georeference, units and distances resolved from the file and the options.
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
  std::vector<InputFile> files;  // every file that is read, through any VRT or archive

  // The cells that --bbox and --clip select, and the --clip polygons. See io/area.hpp.
  std::optional<Rect> area;
  std::shared_ptr<const Outlines> clip;

  // If false, the metric is a placeholder, and only products that need no distances may be
  // computed.
  bool has_distances = true;
  bool height_unit_is_assumed = false;
  bool map_unit_is_assumed = false;  // no unit is stated for the cell size, so metres are assumed
  HeightRules height_rules;
  // Set if the cells differ in area, or if their totals are added to those of another grid.
  std::optional<AreaSteps> area_steps;

  North north = North::grid;  // the north that aspect is measured from; never automatic
  // The metric for aspect only. It is set if aspect is measured from true north while
  // `metric_source` uses grid north.
  std::unique_ptr<MetricSource> true_north_source;
};

struct OpenOptions {
  const InputOptions& options;
  North north;
  bool needs_distances;
  Warnings& warnings;
  const Progress& keep_going;  // polled during a slow open, so that it can be cancelled
  int threads = 1;
  std::function<Reach(const Dem&)> reach;  // gives the job's reach once distances are known
  bool with_directions = false;            // whether any product is an aspect
  // The file has been surveyed before, so its CRS, which is slow to read, may be skipped.
  bool already_surveyed = false;
};

// Resolves units, distances and height rules into a Dem that has no source yet. A CRS given by the
// user replaces `place.crs`. Throws UsageError or InputError.
Dem resolve_dem(const std::string& name, Georeference place, const StatedHeights& heights,
                const OpenOptions& how);

// Like resolve_dem(), for an array in memory and for a CF variable. The Dem has no source.
Dem dem_of_array(const GridDescription& grid, Warnings& warnings);
Dem dem_of_variable(const CfVariable& variable, const OpenOptions& how);

// Makes a Dem whose metric uses grid north measure aspect from true north.
void use_true_north(Dem& dem, const OpenOptions& how);

// The true-north metric that these products need besides the Dem's usual metric, or null if they
// need none.
inline const MetricSource* true_north_for(const std::vector<const Product*>& products,
                                          const Dem& dem) {
  return std::ranges::any_of(products, &Product::is_of_aspect) ? dem.true_north_source.get()
                                                               : nullptr;
}

// Chooses a common fixed-point unit for the cell areas of these grids, so that the areas can be
// summed.
AreaSteps area_steps_for(const std::vector<const Dem*>& dems);

std::string name_of(const Input& input);

// The Metric of the cell at column x and row y, as a matrix.
Matrix metric_at(const Dem& dem, Index x, Index y);

// Samples the ground vectors of one column step and one row step, in metres east and north. The
// samples are the nodes of a `meshes` by `meshes` net over `cells`, with the centre first. Nodes
// outside the projection's domain are left out.
std::vector<Matrix> sample_ground_steps(const Dem& dem, const Rect& cells, int meshes);

// One sample like those of sample_ground_steps(), at or near the centre of the job's area. Throws
// InputError if the DEM lies outside its projection's domain.
Matrix typical_steps(const Dem& dem);

// The unit of the CRS's axes, or metres for lat/lon. Returns nullopt if the DEM has no CRS.
std::optional<LengthUnit> map_unit_of(const Dem& dem);

}  // namespace clino

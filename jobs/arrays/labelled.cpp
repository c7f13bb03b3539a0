#include "jobs/arrays/labelled.hpp"

#include "io/area.hpp"
#include "io/memory_file.hpp"
#include "jobs/arrays/array_job.hpp"
#include "jobs/options/option.hpp"
#include "jobs/options/over.hpp"

namespace clino {

void clip_array(Dem& dem, InputOptions options, Warnings& warnings) {
  if (options.clip.empty()) return;
  const std::shared_ptr<MemoryFile> shapes = hold_if_geojson(options.clip, "clip");
  const Progress unasked;
  if (const auto failure = resolve_area(dem, {options, North::grid, false, warnings, unasked}))
    throw InputError(*failure, "clip");
}

Grid grid_for_products(const std::vector<const Product*>& products, Size size,
                       const std::optional<CfVariable>& variable, const Options& options) {
  validate(options, Scope::grid);

  Warnings warnings;
  const OpenOptions how{
      .options = options.input,
      .north = options.stencil.north,
      .needs_distances = needs_distances(products) || is_over_a_distance(options.stencil),
      .warnings = warnings,
      .keep_going = options.progress,
      .with_directions = std::ranges::any_of(products, &Product::is_of_aspect)};
  Dem dem = dem_of_variable(variable.value_or(CfVariable{"The array", size}), how);
  clip_array(dem, options.input, warnings);
  with_over_in_cells(options.stencil, dem, warnings);  // called only for its warnings
  return Grid::of({std::move(dem), warnings.all()});
}

}  // namespace clino

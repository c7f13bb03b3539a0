#include "io/input/dem.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "geo/crs.hpp"
#include "io/input/raster_file.hpp"

namespace clino {

Dem dem_of_array(const GridDescription& grid, Warnings& warnings) {
  const Crs crs = grid.crs.empty() ? nullptr : parse_crs(grid.crs);
  if (!crs && !grid.crs.empty() && !grid.overrides.crs) {
    throw InputError("The array's CRS is not one that GDAL knows; give one with --crs.");
  }
  if (!std::isfinite(grid.height_scale) || grid.height_scale == 0) {
    throw InputError(
        fmt::format("The array has a scale of {}, which leaves no heights.", grid.height_scale));
  }
  if (!grid.overrides.cell_size && grid.transform && (grid.width < 1 || grid.height < 1)) {
    throw UsageError("A grid with a transform needs its width and height.");
  }
  const StatedUnit unit = stated_unit(grid.height_unit, crs.get());
  return settle_dem(
      "The array",
      {{grid.width, grid.height}, grid.transform, crs ? horizontal_wkt(crs.get()) : ""},
      unit.empty() ? std::vector<StatedUnit>() : std::vector{unit}, grid.height_scale,
      {grid.overrides, grid.north, true, warnings, {}});
}

std::string name_of(const Input& input) {
  if (input.handle() != nullptr) {
    const std::string name = text_of(GDALGetDescription(input.handle()));
    return name.empty() ? "the dataset" : name;
  }
  if (input.paths().empty()) throw UsageError("There is no input.");
  const std::size_t more = input.paths().size() - 1;
  return fmt::format("{}{}", input.paths().front(),
                     more > 0 ? fmt::format(" and {} more", more) : "");
}

Matrix metric_at(const Dem& dem, Index x, Index y) {
  const Metric m = dem.metric_source->over({x, y, 1, 1}).view().at(0, 0);
  return {m.east_per_column, m.east_per_row, m.north_per_column, m.north_per_row};
}

Matrix typical_steps(const Dem& dem) {
  const auto [width, height] = dem.place.size;
  for (const int down : {4, 3, 5, 2, 6, 1, 7, 0, 8}) {
    for (const int across : {4, 3, 5, 2, 6, 1, 7, 0, 8}) {
      const Matrix per_step = metric_at(dem, (width - 1) * across / 8, (height - 1) * down / 8);
      if (std::abs(per_step.determinant()) > 0)
        return gradient_matrix(per_step, dem.step.in_metres);
    }
  }
  throw InputError(
      fmt::format("{} lies outside its projection's domain; give --cell-size.", dem.name));
}

}  // namespace clino

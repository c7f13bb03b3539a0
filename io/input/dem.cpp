#include "io/input/dem.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "io/crs.hpp"
#include "io/input/gdal_source.hpp"
#include "io/input/raster_file.hpp"
#include "io/tiles/listing.hpp"
#include "io/tiles/mosaic.hpp"

namespace clino {
namespace {

// A damaged header should fail now, not after the output of a huge raster has been laid out.
void read_corners_if_huge(Source& source) {
  const SourceLayout layout = source.layout();
  if (!layout.concurrent || layout.size.cells() < Index{1} << 30 ||
      layout.block.cells() > Index{1} << 26)
    return;
  float narrow = 0;
  double wide = 0;
  const HeightBuffer cell =
      layout.wide ? HeightBuffer(dense_view(&wide, {1, 1})) : dense_view(&narrow, {1, 1});
  source.read({0, 0, 1, 1}, cell);
  source.read({layout.size.width - 1, layout.size.height - 1, 1, 1}, cell);
}

Dem open_mosaic(const Input& input, const Opening& how) {
  TileSet set = survey_tiles(input, how);
  if (!set.unplaced.empty()) throw InputError(set.unplaced.front());
  Dem dem = settle_dem(set, how);
  dem.files = std::move(set.files);
  dem.source = std::make_unique<Mosaic>(std::move(set.tiles), set, dem.wrap_columns, how.options,
                                        how.warnings);
  return dem;
}

}  // namespace

Dem open_dem(const Input& input, const Opening& how) {
  register_drivers();
  if (is_tile_set(input)) return open_mosaic(input, how);
  const GdalLog log;
  RasterFile file = open_raster_file(input, how);
  if (!how.options.crs) file.place.crs = crs_in(file, how.warnings);
  Dem dem = settle_dem(file.path, file.place, file.parts.units, file.bands.scale, how);
  dem.files = file.parts.files;
  dem.source = std::make_unique<GdalSource>(file.path, std::move(file.input), file.bands,
                                            GdalSource::Known{file.parts.block}, dem.wrap_columns,
                                            how.warnings);
  read_corners_if_huge(*dem.source);
  log.require<InputError>(true, concat(file.path, " is damaged"));
  log.pass_warnings_to(how.warnings, file.path);
  return dem;
}

Dem dem_of_array(const GridDescription& grid, Warnings& warnings) {
  const Crs crs = grid.crs.empty() ? nullptr : parse_crs(grid.crs);
  if (!crs && !grid.crs.empty() && !grid.overrides.crs) {
    throw InputError("The array's CRS is not one that GDAL knows; give one with --crs.");
  }
  if (!std::isfinite(grid.height_scale) || grid.height_scale == 0) {
    throw InputError(
        concat("The array has a scale of ", grid.height_scale, ", which leaves no heights."));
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
  return concat(input.paths().front(), more > 0 ? concat(" and ", more, " more") : "");
}

Matrix metric_at(const Dem& dem, Index x, Index y) {
  const Metric m = dem.geometry->over({x, y, 1, 1}).view().at(0, 0);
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
  throw InputError(concat(dem.name, " lies outside its projection's domain; give --cell-size."));
}

}  // namespace clino

#include "io/open_dem.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "io/area.hpp"
#include "io/input/gdal_source.hpp"
#include "io/input/raster_file.hpp"
#include "io/tiles/mosaic.hpp"
#include "io/tiles/vrt_tiles.hpp"

namespace clino {
namespace {

// Reads the first and last cells of a huge raster, so that a damaged header fails at once and not
// after the output has been laid out.
void read_corners_if_huge(Source& source) {
  const SourceLayout layout = source.layout();
  if (!layout.concurrent || layout.size.cells() < Index{1} << 30 ||
      layout.block.cells() > Index{1} << 26)
    return;
  float as_float = 0;
  double as_double = 0;
  const HeightBuffer cell = layout.is_double ? HeightBuffer(dense_view(&as_double, {1, 1}))
                                             : dense_view(&as_float, {1, 1});
  source.read({0, 0, 1, 1}, cell);
  source.read({layout.size.width - 1, layout.size.height - 1, 1, 1}, cell);
}

void require_area(Dem& dem, const OpenOptions& how) {
  if (const std::optional<std::string> failure = resolve_area(dem, how)) throw InputError(*failure);
}

}  // namespace

Dem open_mosaic(TileSet set, const OpenOptions& how) {
  if (!set.unopened.empty()) throw InputError(set.unopened.front());
  Dem dem = resolve_dem(set, how);
  dem.files = std::move(set.files);
  require_area(dem, how);
  dem.source =
      std::make_unique<Mosaic>(std::move(set.tiles), set, dem, how.reach ? how.reach(dem) : Reach(),
                               how.options, how.warnings);
  return dem;
}

Dem open_dem(const Input& input, const OpenOptions& how) {
  register_drivers();
  if (std::optional<TileSet> set = tiles_of_vrt(input, how))
    return open_mosaic(std::move(*set), how);
  const GdalLog log;
  RasterFile file = open_raster_file(input, how);
  if (!how.options.crs) file.place.crs = crs_in(file);
  Dem dem =
      log.with_root_cause([&] { return resolve_dem(file.path, file.place, file.heights(), how); });
  dem.files = file.survey.files;
  require_area(dem, how);
  const Rect all = whole(dem.place.size);
  const auto wanted =
      dem.area && intersection(*dem.area, all) == *dem.area
          ? std::optional(intersection(grown(*dem.area, how.reach ? how.reach(dem) : Reach()), all))
          : std::nullopt;
  auto source = std::make_unique<GdalSource>(std::move(file), dem.wrap_columns, dem.height_rules,
                                             how.warnings, std::nullopt, wanted);
  dem.step.zero += source->base() * dem.step.in_unit;
  dem.source = std::move(source);
  if (!dem.area) read_corners_if_huge(*dem.source);
  log.require_no_hidden_failure();
  log.pass_warnings_to(how.warnings, dem.name);
  return dem;
}

}  // namespace clino

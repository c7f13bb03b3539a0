#include "jobs/open_terrain.hpp"

#include "core/pipeline/area_source.hpp"
#include "io/area.hpp"
#include "jobs/describe.hpp"
#include "jobs/device_policy.hpp"
#include "jobs/options/horizon.hpp"
#include "jobs/totals.hpp"

namespace clino {

OpenTerrain::OpenTerrain(std::shared_ptr<const Dem> dem, const Request& asked, Warnings& warnings)
    : dem_(std::move(dem)),
      request_(asked.resolved(*dem_, warnings)),
      sun_(sun_for(request_.planes(), options().stencil, *dem_)) {}

Region OpenTerrain::region(const Rect& cells, Source& source) const {
  const Dem& dem = *dem_;
  Region region{
      .source = {dem_, &source}, .cells = cells, .threads = threads_of(options().execution)};
  if (dem.area || cells != whole(dem.place.size)) {
    region.source = std::make_shared<AreaSource>(
        source, cells, request_.reach(),
        [&dem](const Rect& area) { return !dem.clip || touches_clip(dem, area); });
  }
  if (auto* blocks = dynamic_cast<StoredSource*>(&source)) {
    region.stored = [blocks, raster = source.layout().extent()](const Rect& area) {
      return blocks->stored_across_edge(area, raster);
    };
  }
  return region;
}

std::vector<Output> OpenTerrain::outputs(const std::vector<ProductRequest>& products,
                                         const Georeference& place) const {
  std::vector<Output> all;
  for (const ProductRequest& one : products) {
    all.push_back({.product = one.product,
                   .totals = empty_totals(one, request_, dem()),
                   .parameters = one.parameters.get(),
                   .band = request_.is_stack() ? static_cast<int>(all.size()) : 0});
    if (!one.path.empty()) {
      all.back().file = {one.path, one.options.overwrite, one.format,
                         request_.is_stack() ? describe_stack(products, options(), dem(), place)
                                             : describe(one, options(), dem(), place)};
    }
    if (request_.is_stack()) all.front().file.value().band_cells.push_back(one.cells);
  }
  return all;
}

std::unique_ptr<Totals> OpenTerrain::new_totals() const {
  return empty_totals(request_.main(), request_, dem());
}

}  // namespace clino

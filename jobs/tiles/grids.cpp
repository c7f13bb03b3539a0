#include "jobs/tiles/grids.hpp"

#include <numeric>

#include "core/text.hpp"
#include "io/area.hpp"
#include "io/open_dem.hpp"

namespace clino {
namespace {

// Resolves a Dem for each set. The distance mode, north and the unit step in which areas are
// counted are decided once for all the sets.
std::vector<Dem> dems_of(const std::vector<TileSet>& sets, Request request, Warnings& warnings) {
  std::vector<Dem> dems;
  dems.reserve(sets.size());
  for (const TileSet& set : sets) dems.push_back(resolve_dem(set, request.open_options(warnings)));
  if (std::ranges::count(dems, Distance::ground, &Dem::distance) > 0) {
    request.options.input.distance = Distance::ground;
    for (std::size_t k = 0; k < sets.size(); ++k) {
      if (dems[k].distance != Distance::ground)
        dems[k] = resolve_dem(sets[k], request.open_options(warnings));
    }
  }
  if (dems.size() == 1) return dems;
  const bool any_true_north = std::ranges::count(dems, North::true_north, &Dem::north) > 0;
  std::vector<const Dem*> all;
  all.reserve(dems.size());
  for (const Dem& dem : dems) all.push_back(&dem);
  const AreaSteps area_steps = area_steps_for(all);
  for (Dem& dem : dems) {
    if (any_true_north && dem.north == North::grid)
      use_true_north(dem, request.open_options(warnings));
    dem.area_steps = area_steps;
  }
  return dems;
}

void refuse_for_mixed_grids(const std::vector<TileSet>& sets, const Options& options) {
  const auto refuse = [](const TileSet& set, const char* reason) {
    throw UsageError(fmt::format("{}, so {}.", set.difference_from_first_grid, reason));
  };
  for (const TileSet& set : sets) {
    if (set.difference_from_first_grid.empty()) continue;
    if (!options.output.preview.empty())
      refuse(set, "--preview cannot draw them as one; draw each grid's VRT");
    if (!options.questions.polygons.empty())
      refuse(set, "--polygons cannot join them; give the tiles of one grid");
    if (options.input.cell_size) refuse(set, "one --cell-size cannot be right for both");
    if (options.input.bbox && !options.input.bbox_crs && set.has_another_crs)
      refuse(set, "--bbox needs --bbox-crs");
  }
}

}  // namespace

TileGrid::TileGrid(TileSet surveyed, Dem resolved, const Request& asked, Warnings& warnings)
    : set(std::move(surveyed)),
      terrain(std::move(resolved), asked, warnings),
      mosaic(std::move(set.tiles), set, dem, request.reach(), request.options.input, warnings) {}

std::deque<TileGrid> resolve_grids(std::vector<TileSet> sets, const Request& request,
                                   Warnings& warnings) {
  refuse_for_mixed_grids(sets, request.options);
  std::vector<Dem> dems = dems_of(sets, request, warnings);
  std::vector<double> cell_areas(dems.size());
  for (std::size_t k = 0; dems.size() > 1 && k < dems.size(); ++k)
    cell_areas[k] = std::abs(typical_steps(dems[k]).determinant());
  std::vector<std::string> misses;
  for (Dem& dem : dems) {
    if (const auto failure = resolve_area(dem, request.open_options(warnings)))
      misses.push_back(*failure);
  }
  if (misses.size() == dems.size()) throw InputError(misses.front());
  std::vector<std::size_t> order(dems.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(
      order, {}, [&](std::size_t k) { return std::pair(-static_cast<float>(cell_areas[k]), k); });

  std::deque<TileGrid> grids;
  std::vector<OtherGrids::Grid> all;
  for (const std::size_t k : order) {
    TileGrid& grid = grids.emplace_back(std::move(sets[k]), std::move(dems[k]), request, warnings);
    all.push_back({grid.set, grid.dem, grid.mosaic});
  }
  for (std::size_t k = 0; grids.size() > 1 && k < grids.size(); ++k)
    grids[k].others = OtherGrids(all, k);
  return grids;
}

std::optional<Dem> open_sole_grid(const std::vector<TileSet>& sets, Request request,
                                  Warnings& warnings) {
  if (!request.options.input.bbox && request.options.input.clip.empty()) return std::nullopt;
  if (!sets.front().unopened.empty()) return std::nullopt;
  // These two are refused only for mixed grids.
  request.options.output.preview.clear();
  request.options.questions.polygons.clear();
  const std::deque<TileGrid> grids = resolve_grids(sets, request, warnings);
  const TileGrid* sole = nullptr;
  for (const TileGrid& grid : grids) {
    const auto has_tiles = [&](const SourceRect& part) {
      return !grid.mosaic.tiles_in(part.from).empty();
    };
    const Rect area = cells_wanted(grid.dem);
    if (area.empty() ||
        std::ranges::none_of(source_rects(area, {0, 0}, grid.mosaic.layout().extent()), has_tiles))
      continue;
    if (sole != nullptr || !grid.others.tiles_near(grown(area, grid.mosaic.reach())).empty())
      return std::nullopt;
    sole = &grid;
  }
  if (sole == nullptr) return std::nullopt;
  TileSet set = sole->set;
  set.tiles = sole->mosaic.tiles();
  set.files = sets.front().files;
  request.options.input.distance = sole->dem.distance;
  Dem dem = open_mosaic(std::move(set), request.open_options(warnings));
  if (sole->dem.north != dem.north) use_true_north(dem, request.open_options(warnings));
  return dem;
}

}  // namespace clino

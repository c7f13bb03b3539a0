#include "io/tiles/other_grids.hpp"

#include "core/pipeline/task.hpp"
#include "geo/crs.hpp"
#include "geo/reprojection.hpp"
#include "geo/zones/rings.hpp"
#include "io/tiles/covered_parts.hpp"

namespace clino {
namespace {

constexpr Index cubic_cells = 4;
constexpr Index most_patch_cells = Index{1} << 20;

std::array<Rect, 2> halves_of(const Rect& cells) {
  const Rect half = cells.width > cells.height
                        ? Rect{cells.x, cells.y, cells.width / 2, cells.height}
                        : Rect{cells.x, cells.y, cells.width, cells.height / 2};
  return {half, without({cells}, half).front()};
}

// Returns the cells that bound the points, with a margin for interpolating around each point. The
// result is empty if no point has a valid position.
Rect cells_around(const std::vector<MapPoint>& points) {
  Box box;
  for (const MapPoint point : points) {
    if (std::abs(point.x) + std::abs(point.y) < 1e12) box.include(point);
  }
  if (!(box.west <= box.east)) return {};
  const auto x = static_cast<Index>(std::floor(box.west));
  const auto y = static_cast<Index>(std::floor(box.south));
  return grown({x, y, static_cast<Index>(box.east) - x + 1, static_cast<Index>(box.north) - y + 1},
               Reach{cubic_cells, cubic_cells});
}

std::vector<const Tile*> tiles_under(const Mosaic& mosaic, const Rect& cells) {
  std::vector<const Tile*> tiles;
  if (cells.empty()) return tiles;
  for (const SourceRect& part : source_rects(cells, {0, 0}, mosaic.layout().extent())) {
    for (const Tile* tile : mosaic.tiles_in(part.from)) tiles.push_back(tile);
  }
  return tiles;
}

// Returns the Lagrange interpolation weight of the kth of `count` cells, for a point that lies `at`
// cells past the first.
double weight_of(Index k, Index count, double at) {
  double weight = 1;
  for (Index other = 0; other < count; ++other) {
    if (other != k) weight *= (at - static_cast<double>(other)) / static_cast<double>(k - other);
  }
  return weight;
}

}  // namespace

// The transformations from this grid's CRS to another grid's CRS, and back.
struct OtherGrids::TransformPair {
  Reprojection there;
  Reprojection back;
};

// A rectangle of another grid's heights, with NaN for voids.
class OtherGrids::Patch {
 public:
  Patch(Mosaic& mosaic, const Rect& area, const Mosaic::OnFailure& on_failure)
      : area_(area), heights_(area.cells(), NAN) {
    mosaic.layout().is_double ? read<double>(mosaic, on_failure) : read<float>(mosaic, on_failure);
  }

  [[nodiscard]] double under(MapPoint point) const {
    return at(cell_of(point.x), cell_of(point.y));
  }

  [[nodiscard]] bool has_height(Index x, Index y) const {
    return !intersection(area_, {x, y, 1, 1}).empty() && !std::isnan(at(x, y));
  }

  // Interpolates bicubically from 4 x 4 cells. Beside an edge or a void, that square is shifted
  // inwards; if that fails, it shrinks to 2 x 2 (bilinear). Returns NaN if no square fits.
  [[nodiscard]] double interpolated(MapPoint point) const {
    if (std::isnan(under(point))) return NAN;
    for (const Index count : {cubic_cells, Index{2}}) {
      for (const Index down : {0, -1, 1, -2, 2}) {
        for (const Index across : {0, -1, 1, -2, 2}) {
          const Rect square{cell_of(point.x - 0.5) - count / 2 + 1 + across,
                            cell_of(point.y - 0.5) - count / 2 + 1 + down, count, count};
          if (intersection(square, {cell_of(point.x), cell_of(point.y), 1, 1}).empty()) continue;
          if (const double height = through(square, point); !std::isnan(height)) return height;
        }
      }
    }
    return NAN;
  }

 private:
  static Index cell_of(double position) { return static_cast<Index>(std::floor(position)); }

  [[nodiscard]] double at(Index x, Index y) const {
    return heights_[(y - area_.y) * area_.width + x - area_.x];
  }

  [[nodiscard]] double through(const Rect& square, MapPoint point) const {
    const double base = under(point);
    double rise = 0;
    for (Index j = 0; j < square.height; ++j) {
      for (Index i = 0; i < square.width; ++i) {
        rise += (at(square.x + i, square.y + j) - base) *
                weight_of(i, square.width, point.x - 0.5 - static_cast<double>(square.x)) *
                weight_of(j, square.height, point.y - 0.5 - static_cast<double>(square.y));
      }
    }
    return base + rise;
  }

  template <class Height>
  void read(Mosaic& mosaic, const Mosaic::OnFailure& on_failure) {
    for (const auto& [at, from] : source_rects(area_, {0, 0}, mosaic.layout().extent())) {
      std::vector<Height> cells(from.cells());
      if (!mosaic.read(from, dense_view(cells.data(), from.size()), on_failure)) continue;
      for (Height& cell : cells) cell = std::abs(cell) <= height_limit ? cell : NAN;
      copy_overlap(dense_view(cells.data(), at.size()), at,
                   dense_view(heights_.data(), area_.size()), area_);
    }
  }

  Rect area_;
  std::vector<double> heights_;
};

OtherGrids::OtherGrids(const std::vector<Grid>& all, std::size_t own)
    : transform_(all[own].dem.place.transform.value()) {
  const auto zero_of = [](const Grid& grid) {  // the height of a stored 0, in metres
    return grid.dem.step.zero / grid.dem.step.in_unit * grid.dem.step.in_metres;
  };
  const Dem& ours = all[own].dem;
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (k == own) continue;
    const std::string& crs = all[k].dem.place.crs;
    const Crs theirs = crs.empty() ? nullptr : parse_crs(crs);
    const auto make_transforms = [from = ours.place.crs, to = crs] {
      const Crs one = parse_crs(from);
      const Crs other = parse_crs(to);
      return std::make_unique<TransformPair>(
          TransformPair{{one.get(), other.get()}, {other.get(), one.get()}});
    };
    others_.push_back(
        {all[k], k, k > own, all[k].dem.step.in_metres / ours.step.in_metres,
         (zero_of(all[k]) - zero_of(all[own])) / ours.step.in_metres,
         theirs && OSRIsGeographic(theirs.get()) != 0 ? full_turn_of(theirs.get()) : 0,
         same_crs(crs, ours.place.crs) ? nullptr
                                       : std::make_shared<Pool<TransformPair>>(make_transforms)});
  }
}

// Converts points from this grid's columns and rows to the other grid's. Far outside its area of
// use a projection gives nonsense, which fails a round trip. If `checked`, such points become NaN.
std::vector<MapPoint> OtherGrids::positions_in(const Other& other, std::vector<MapPoint> points,
                                               bool checked) const {
  for (MapPoint& point : points) point = map_point(transform_, point.x, point.y);
  if (other.transforms) {
    points = other.transforms->with([&](const TransformPair& transforms) {
      std::vector<MapPoint> there = transforms.there.of(points);
      const std::vector<MapPoint> back = checked ? transforms.back.of(there) : points;
      const double cell = steps_of(transform_).norm();
      for (std::size_t k = 0; k < there.size(); ++k) {
        if (!(std::abs(back[k].y - points[k].y) < cell)) there[k] = {NAN, NAN};
      }
      return there;
    });
  }
  const Georeference& place = other.grid.dem.place;
  // Longitudes are wrapped to lie near the first point's, so that neighbouring points stay
  // together.
  std::optional<double> meridian;
  for (MapPoint& point : points) {
    if (other.turn > 0 && !std::isnan(point.x)) {
      const double near = meridian.value_or(centre_of(*place.transform, place.size).x);
      point.x -= other.turn * std::round((point.x - near) / other.turn);
      meridian = meridian.value_or(point.x);
    }
    point = cell_point(*place.transform, point);
  }
  return points;
}

std::vector<const Tile*> OtherGrids::tiles_of(const Other& other, const Rect& cells) const {
  constexpr int meshes = 8;
  std::vector<MapPoint> net;
  for (int down = 0; down <= meshes; ++down) {
    for (int across = 0; across <= meshes; ++across) {
      net.push_back({static_cast<double>(cells.x * meshes + cells.width * across) / meshes,
                     static_cast<double>(cells.y * meshes + cells.height * down) / meshes});
    }
  }
  return tiles_under(other.grid.mosaic, cells_around(positions_in(other, net, true)));
}

std::vector<std::pair<std::size_t, const Tile*>> OtherGrids::tiles_near(const Rect& cells) const {
  std::vector<std::pair<std::size_t, const Tile*>> near;
  for (const Other& other : others_) {
    for (const Tile* tile : tiles_of(other, cells)) near.emplace_back(other.number, tile);
  }
  return near;
}

// Calls `use` for each cell whose centre is within the other grid's bounds. A large area is split
// in half recursively, to limit the size of a patch.
void OtherGrids::for_each_cell(const Other& other, const Rect& cells,
                               const Mosaic::OnFailure& on_failure, const UseCell& use) const {
  if (cells.empty() || tiles_of(other, cells).empty()) return;
  std::vector<MapPoint> centres;
  for (Index k = 0; cells.cells() <= most_patch_cells && k < cells.cells(); ++k) {
    const auto [y, x] = std::div(k, cells.width);
    centres.push_back(
        {static_cast<double>(cells.x + x) + 0.5, static_cast<double>(cells.y + y) + 0.5});
  }
  std::vector<MapPoint> there = positions_in(other, std::move(centres), false);
  const Extent extent = other.grid.mosaic.layout().extent();
  for (MapPoint& point : there) {
    const bool in_columns = extent.wrap_columns > 0
                                ? std::abs(point.x) < 1e12
                                : point.x >= 0 && point.x < static_cast<double>(extent.size.width);
    if (!(in_columns && point.y >= 0 && point.y < static_cast<double>(extent.size.height)))
      point = {NAN, NAN};
  }
  const Rect needed = cells_around(there);
  if (std::max(cells.cells(), needed.cells()) > most_patch_cells) {
    for (const Rect& half : halves_of(cells)) for_each_cell(other, half, on_failure, use);
    return;
  }
  if (tiles_under(other.grid.mosaic, needed).empty()) return;
  const Patch patch(other.grid.mosaic, needed, on_failure);
  for (Index k = 0; k < cells.cells(); ++k) {
    if (!std::isnan(there[k].x))
      use(cells.x + k % cells.width, cells.y + k / cells.width, there[k], patch);
  }
}

std::vector<double> OtherGrids::interpolated(const Rect& cells,
                                             const Mosaic::OnFailure& on_failure) const {
  std::vector<double> heights(cells.cells(), NAN);
  for (const Other& other : others_) {
    for_each_cell(other, cells, on_failure,
                  [&](Index x, Index y, MapPoint there, const Patch& patch) {
                    if (const double height = patch.interpolated(there); !std::isnan(height))
                      heights[(y - cells.y) * cells.width + x - cells.x] =
                          height * other.scale + other.offset;
                  });
  }
  return heights;
}

// Subtracts from each of `cells` the parts that the other grid covers, and records what is left.
void OtherGrids::cut_out(const Other& other, const Rect& cells, UncoveredParts& own) const {
  if (cells.empty() || tiles_of(other, cells).empty()) return;
  std::vector<MapPoint> corners;
  for (Index y = cells.y; y <= cells.bottom(); ++y) {
    for (Index x = cells.x; x <= cells.right(); ++x)
      corners.push_back({static_cast<double>(x), static_cast<double>(y)});
  }
  corners = positions_in(other, std::move(corners), false);
  const Extent extent = other.grid.mosaic.layout().extent();
  Rect needed = cells_around(corners);
  if (extent.wrap_columns == 0) needed = intersection(needed, whole(extent.size));
  if (needed.empty()) return;
  if (needed.cells() > most_patch_cells && cells.cells() > 1) {
    for (const Rect& half : halves_of(cells)) cut_out(other, half, own);
    return;
  }
  const Patch patch(other.grid.mosaic, needed, [](const Tile&, const InputError&) {});
  const View<MapPoint> net = dense_view(corners.data(), {cells.width + 1, cells.height + 1});
  for (Index k = 0; k < cells.cells(); ++k) {
    const auto [y, x] = std::div(k, cells.width);
    const std::vector<Rect> covered = covered_parts(
        {net.at(x, y), net.at(x + 1, y), net.at(x, y + 1), net.at(x + 1, y + 1)}, needed,
        [&](Index column, Index row) { return patch.has_height(column, row); });
    const Rect all{0, 0, SplitCell::side, SplitCell::side};
    for (const Rect& part : covered) {
      std::vector<Rect>& left = own.try_emplace({cells.y + y, cells.x + x}, 1, all).first->second;
      left = without(left, part);
    }
  }
}

SharedGround OtherGrids::counted_by_later_grids(const Rect& cells, bool with_parts) const {
  std::vector<bool> counted;
  UncoveredParts own;
  for (const Other& other : others_) {
    if (!other.is_later) continue;
    if (with_parts) cut_out(other, cells, own);
    // An unreadable tile covers no cells here. Its error is ignored, because that tile fails the
    // job when its own turn comes.
    for_each_cell(
        other, cells, [](const Tile&, const InputError&) {},
        [&](Index x, Index y, MapPoint there, const Patch& patch) {
          counted.resize(cells.cells());
          if (!std::isnan(patch.under(there)))
            counted[(y - cells.y) * cells.width + x - cells.x] = true;
        });
  }
  SharedGround shared;
  for (auto& [place, parts] : own) {
    if (parts.empty()) continue;
    const auto [y, x] = place;
    const Index k = (y - cells.y) * cells.width + x - cells.x;
    shared.split.push_back({x, y, !counted.empty() && counted[k], std::move(parts)});
    if (!counted.empty()) counted[k] = false;
  }
  std::vector<Rect>& runs = shared.cells;
  for (Index k = 0; k < std::ssize(counted); ++k) {
    if (!counted[k]) continue;
    const auto [y, x] = std::div(k, cells.width);
    x > 0 && counted[k - 1] ? void(++runs.back().width)
                            : runs.push_back({cells.x + x, cells.y + y, 1, 1});
  }
  shared.with_another_grid = !runs.empty() || !shared.split.empty();
  return shared;
}

}  // namespace clino

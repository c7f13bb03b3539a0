#pragma once

#include <array>

#include "core/pipeline/cached_source.hpp"
#include "geo/zones/rings.hpp"
#include "io/area.hpp"

namespace clino {

// Reads a DEM's heights at single points, as they are stored. It fetches only the chunks that it
// needs. Points are columns and rows, from the raster's corner. One thread at a time may use it.
class HeightSampler {
 public:
  HeightSampler(CachedSource& source, const Dem& dem, double columns_in_a_turn)
      : source_(source),
        area_(cells_wanted(dem)),
        wrap_columns_(dem.wrap_columns),
        is_endless_(dem.wrap_columns > 0 && !dem.area),
        columns_in_a_turn_(columns_in_a_turn) {}

  // Returns the point, moved by whole turns of longitude to lie on the DEM, or nothing if it is off
  // the DEM. The margin keeps a line that ends on the DEM's edge, whatever the rounding.
  [[nodiscard]] std::optional<MapPoint> on_dem(MapPoint point) const {
    const double half_width = static_cast<double>(area_.width) / 2;
    const double half_height = static_cast<double>(area_.height) / 2;
    const double middle = static_cast<double>(area_.x) + half_width;
    if (columns_in_a_turn_ > 0)
      point.x = middle + std::remainder(point.x - middle, columns_in_a_turn_);
    constexpr double margin = 1e-3;
    const bool is_inside =
        std::abs(point.x - middle) <= half_width + margin &&
        std::abs(point.y - static_cast<double>(area_.y) - half_height) <= half_height + margin;
    return is_inside ? std::optional(point) : std::nullopt;
  }

  // The cell of the raster under a point from on_dem().
  [[nodiscard]] std::pair<Index, Index> cell_under(MapPoint point) const {
    return {
        wrapped(std::clamp(static_cast<Index>(std::floor(point.x)), area_.x, area_.right() - 1)),
        std::clamp(static_cast<Index>(point.y), area_.y, area_.bottom() - 1)};
  }

  // Makes a chunk the one that most of the coming points lie in. If it has no void, those points
  // take a short cut.
  void prefer(const Rect& chunk) {
    preferred_ = source_.chunk_at(chunk);
    const auto has_no_void = [](const auto& cells) {
      int voids = 0;
      for (Index y = 0; y < cells.height; ++y) {
        for (const auto height : std::span(cells.row(y), cells.width))
          voids |= static_cast<int>(!(std::abs(height) <= height_limit));
      }
      return voids == 0;
    };
    const Rect cells = intersection(chunk, area_);
    whole_ = {};
    if (preferred_->is_void() || !std::visit(has_no_void, preferred_->cells())) return;
    whole_ = {static_cast<double>(cells.x) + 0.5, static_cast<double>(cells.y) + 0.5,
              static_cast<double>(cells.right()) - 0.5, static_cast<double>(cells.bottom()) - 0.5};
  }

  // Whether the point is known to lie among cells with no void, in one rectangle.
  [[nodiscard]] bool is_on_whole_ground(MapPoint point) const {
    return point.x >= whole_.west && point.x < whole_.east && point.y >= whole_.south &&
           point.y < whole_.north;
  }

  bool is_void(MapPoint point) {
    const auto [x, y] = cell_under(point);
    return std::isnan(height_of(x, y));
  }

  // Interpolates between the four nearest cells, and carries their plane on over the outer half of
  // the DEM's outermost cells. NaN off the DEM, or if a cell that counts is a void.
  double at(MapPoint anywhere) {
    if (is_on_whole_ground(anywhere)) return in_preferred(anywhere);
    const std::optional<MapPoint> point = on_dem(anywhere);
    if (!point) return NAN;
    const auto [x, across] = is_endless_ ? between(point->x, -1, area_.right() + 1)
                                         : between(point->x, area_.x, area_.right());
    const auto [y, down] = between(point->y, area_.y, area_.bottom());
    const auto along_row = [&, x = x, across = across](Index row) {
      return blend(across, [&](Index k) { return height_of(wrapped(x + k), row); });
    };
    return blend(down, [&, y = y](Index k) { return along_row(y + k); });
  }

 private:
  [[nodiscard]] double in_preferred(MapPoint point) const {
    const Rect& area = preferred_->area();
    const auto [x, across] = between(point.x, area.x, area.right());
    const auto [y, down] = between(point.y, area.y, area.bottom());
    return std::visit(
        [&, x = x, y = y, across = across, down = down](const auto& cells) {
          const auto* const first = &cells.at(x - area.x, y - area.y);
          return blend(down, [&](Index row) {
            return blend(across, [&](Index k) -> double { return first[row * cells.stride + k]; });
          });
        },
        preferred_->cells());
  }

  // Returns the first of the two cells to interpolate between, and the share of the second.
  static std::pair<Index, double> between(double at, Index begin, Index end) {
    if (end - begin < 2) return {begin, 0};
    const Index first = std::clamp(static_cast<Index>(std::floor(at - 0.5)), begin, end - 2);
    return {first, at - 0.5 - static_cast<double>(first)};
  }

  // A cell with no share is not read, so that a line along the centres of cells can pass a void.
  template <class ValueOf>
  static double blend(double share, ValueOf value_of) {
    constexpr double negligible = 1e-6;
    if (std::abs(share) < negligible) return value_of(0);
    if (std::abs(share - 1) < negligible) return value_of(1);
    const double first = value_of(0);
    return first + share * (value_of(1) - first);
  }

  [[nodiscard]] Index wrapped(Index x) const {
    return wrap_columns_ > 0 ? (x % wrap_columns_ + wrap_columns_) % wrap_columns_ : x;
  }

  double height_of(Index x, Index y) {
    const auto holds = [&](const std::shared_ptr<const Block>& block) {
      return block && encloses(block->area(), Rect{x, y, 1, 1});
    };
    if (!holds(recent_.front())) {
      auto* found = std::find_if(recent_.begin(), recent_.end() - 1, holds);
      if (!holds(*found))
        source_.chunks().for_each_in({x, y, 1, 1}, [&](Index number) {
          *found = source_.chunk_at(source_.chunks().at(number));
        });
      std::rotate(recent_.begin(), found, found + 1);
    }
    const Block& block = *recent_.front();
    if (block.is_void()) return NAN;
    const double height = std::visit(
        [&](const auto& cells) -> double {
          return cells.at(x - block.area().x, y - block.area().y);
        },
        block.cells());
    return std::abs(height) <= height_limit ? height : NAN;
  }

  CachedSource& source_;
  Rect area_;
  Index wrap_columns_;
  bool is_endless_;  // whether the east edge joins the west
  double columns_in_a_turn_;
  std::array<std::shared_ptr<const Block>, 4> recent_;  // from the last one used
  std::shared_ptr<const Block> preferred_;
  Box whole_;  // between the centres of its cells, or empty if it has a void
};

}  // namespace clino

#include "io/tiles/covered_parts.hpp"

#include <algorithm>

#include "core/totals/shared_ground.hpp"
#include "geo/zones/rings.hpp"

namespace clino {
namespace {

// A tolerance, in cells of the other grid. It absorbs rounding error where a side of our cell lies
// along one of that grid's lines.
constexpr double side_slack = 1e-6;

// Returns the positions, from 0 to SplitCell::side, at which the other grid's lines cross one side
// of the cell. Both ends are included. `from` and `to` are the side's ends in the other grid.
std::vector<Index> cuts_along(double from, double to) {
  std::vector<Index> cuts{0, SplitCell::side};
  for (auto line = static_cast<Index>(std::ceil(std::min(from, to) + side_slack));
       static_cast<double>(line) < std::max(from, to) - side_slack; ++line)
    cuts.push_back(
        std::llround((static_cast<double>(line) - from) / (to - from) * SplitCell::side));
  std::ranges::sort(cuts);
  return cuts;
}

}  // namespace

std::vector<Rect> covered_parts(const std::array<MapPoint, 4>& corners, const Rect& within,
                                const std::function<bool(Index, Index)>& has_height) {
  const auto [first, right, below, last] = corners;
  if (!(std::abs(first.x + first.y + right.x + right.y + below.x + below.y + last.x + last.y) <
        1e12))
    return {};
  const Box box = bounds_of({corners.begin(), corners.end()});
  const auto x = static_cast<Index>(std::floor(box.west + side_slack));
  const auto y = static_cast<Index>(std::floor(box.south + side_slack));
  const Rect under{x, y, static_cast<Index>(std::ceil(box.east - side_slack)) - x,
                   static_cast<Index>(std::ceil(box.north - side_slack)) - y};
  const Rect common = intersection(under, within);
  Index heights = 0;
  for (Index row = common.y; row < common.bottom(); ++row) {
    for (Index column = common.x; column < common.right(); ++column)
      heights += has_height(column, row) ? 1 : 0;
  }
  if (heights == 0) return {};
  if (heights == under.cells()) return {{0, 0, SplitCell::side, SplitCell::side}};

  const bool same_axes = std::abs(right.y - first.y) + std::abs(below.x - first.x) < side_slack;
  const std::vector<Index> across = same_axes ? cuts_along(first.x, right.x) : cuts_along(0, 128);
  const std::vector<Index> down = same_axes ? cuts_along(first.y, below.y) : cuts_along(0, 128);
  std::vector<Rect> parts;
  for (std::size_t j = 1; j < down.size(); ++j) {
    const double v = static_cast<double>(down[j - 1] + down[j]) / 2 / SplitCell::side;
    const auto is_covered = [&](std::size_t i) {
      const double u = static_cast<double>(across[i - 1] + across[i]) / 2 / SplitCell::side;
      const auto line_of = [&](double MapPoint::* axis) {
        return static_cast<Index>(std::floor(std::lerp(std::lerp(first.*axis, right.*axis, u),
                                                       std::lerp(below.*axis, last.*axis, u), v)));
      };
      return has_height(line_of(&MapPoint::x), line_of(&MapPoint::y));
    };
    for (std::size_t i = 1; i < across.size(); ++i) {
      if (!is_covered(i)) continue;
      const Index begin = across[i - 1];
      while (i + 1 < across.size() && is_covered(i + 1)) ++i;
      const Rect run{begin, down[j - 1], across[i] - begin, down[j] - down[j - 1]};
      const bool goes_on = !parts.empty() && parts.back().x == run.x &&
                           parts.back().width == run.width && parts.back().bottom() == run.y;
      goes_on ? void(parts.back().height += run.height) : parts.push_back(run);
    }
  }
  return parts;
}

}  // namespace clino

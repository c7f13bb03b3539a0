#pragma once

// The host's part in computing a window's WeightedTotals. The host always works out the weights,
// and also adds them up unless a GPU does.

#include <utility>

#include "core/totals/tally.hpp"

namespace clino {

// Removes and returns the leading items that belong to tally row `row`.
template <class Item>
std::span<const Item> take_row(std::span<const Item>& items, int row) {
  const auto count =
      std::ranges::find_if(items, [&](const Item& one) { return one.row != row; }) - items.begin();
  return std::exchange(items, items.subspan(count)).first(count);
}

// What is needed to turn a window's cells into distances on the ground.
struct Ground {
  MetricView metric;
  double metres_per_step;  // metres in a stored step of height, which is folded into the metric
};

// Converts one zone's shares to weighted cells, and appends them. Shares of a cell are merged.
void weigh(std::span<const Share> shares, const TallyRules& rules, const Ground& ground,
           std::vector<WeightedCell>& cells);

// Fills in the tally's weighted totals from the window's results, if it needs any.
void gather_weighted_totals(Tally& tally, View<const float> cells, float nodata,
                            const Ground& ground);

// Takes the cells that are counted elsewhere out of the window's histogram. A minimum or maximum
// cannot be subtracted, so row 1's extremes are replaced by the extremes of the unshared cells.
void leave_out_shared_cells(Tally& tally, View<const float> cells, float nodata,
                            const MetricView& metric);

// Adds the area of all of each zone's cells, whether valid or void, to its sum::zone_area.
void add_zone_areas(Tally& tally, const MetricView& metric);

}  // namespace clino

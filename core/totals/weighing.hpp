#pragma once

// The host's part in a window's WeightedTotals: all of it, unless a GPU gathers them.

#include <utility>

#include "core/totals/tally.hpp"

namespace clino {

// The items from the front that are of that row.
template <class Item>
std::span<const Item> take_row(std::span<const Item>& items, int row) {
  const auto count =
      std::ranges::find_if(items, [&](const Item& one) { return one.row != row; }) - items.begin();
  return std::exchange(items, items.subspan(count)).first(count);
}

// Where a window lies.
struct Ground {
  MetricView metric;
  double metres_per_step;  // of height, which the metric holds
};

// Appends the cells of one zone's shares, each once.
void weigh(std::span<const Share> shares, const TallyRules& rules, const Ground& ground,
           std::vector<WeightedCell>& cells);

// Fills the tally's details from the window's results, if it needs any.
void gather_weighted_totals(Tally& tally, View<const float> cells, float nodata,
                            const Ground& ground);

// Takes the cells that are counted elsewhere out of the window's histogram. A minimum cannot be
// subtracted, so row 1 gets the extremes of the other cells in place of its own.
void leave_out_shared_cells(Tally& tally, View<const float> cells, float nodata,
                            const MetricView& metric);

// Adds the area of each zone's cells, valid or not.
void add_own_areas(Tally& tally, const MetricView& metric);

}  // namespace clino

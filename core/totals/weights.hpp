#pragma once

// How a cell that counts by a weight is added to its zone's sums, on either device.

#include "core/totals/words.hpp"

namespace clino {

// The integer that stands for a weight of 1. That is the weight of an area of AreaSteps::unit (or
// of one cell, if all cells have the same area), of one metre of a line, or of one point.
inline constexpr double unit_weight = 0x1p32;

// Indices into WeightedTotals::sums. The moments are sums of fixed-point values times weights.
namespace sum {
enum { lowest, highest, values, squares, sines, cosines, zone_area, levels };
constexpr int cells(int level) {
  return levels + 3 * level;
}
constexpr int weight(int level) {
  return cells(level) + 1;
}
constexpr int area(int level) {
  return cells(level) + 2;
}
}  // namespace sum

struct WeightedCell {
  std::int32_t x;
  std::int32_t y;
  std::int32_t row;  // the tally row that the cell is added to
  Index weight;
  Word area;  // in steps of area, times unit_weight
};

// Returns a cell's value as the totals count it: rounded as in the output, and NaN for nodata.
CLINO_PORTABLE inline float counted_value(float cell, float nodata, const TallyRules& rules) {
  return cell == nodata ? NAN : rules.rounds() ? rules.as_stored(cell) : cell;
}

// Calls add(place, amount) for each sum. For the places before sum::values, `add` must keep the
// maximum instead of adding. Returns false if the value is too large. `value` must not be NaN.
template <class Add>
CLINO_PORTABLE bool add_weighted(Add add, float value, const WeightedCell& cell,
                                 const TallyRules& rules) {
  const float scaled = value * rules.steps_per_unit;
  if (!(fabsf(scaled) < 0x1p40F) ||
      double{scaled} * scaled * static_cast<double>(cell.weight) >= 0x1p126)
    return false;
  const auto steps = static_cast<Index>(rounded_to(scaled, 1));
  const Int128 weighted = Int128{steps} * cell.weight;
  add(sum::lowest, ~ordered(value));
  add(sum::highest, ordered(value));
  add(sum::values, weighted);
  add(sum::squares, weighted * steps);
  if (rules.is_direction) {
    const SineAndCosine direction = direction_in_steps(value);
    add(sum::sines, Int128{direction.sine} * cell.weight);
    add(sum::cosines, Int128{direction.cosine} * cell.weight);
  }
  for (int level = 0; level < rules.levels && value >= rules.thresholds[level]; ++level) {
    add(sum::cells(level), 1);
    add(sum::weight(level), cell.weight);
    add(sum::area(level), cell.area);
  }
  return true;
}

}  // namespace clino

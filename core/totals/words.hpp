#pragma once

// Statistics as rows of integers. Adding integers is exact and the same in any order, so windows,
// threads, devices and machines make no difference to the result.

#include <cmath>
#include <cstdint>
#include <cstring>

#include "core/metric.hpp"

namespace clino {

using Word = unsigned long long;

// The layout of a row, as offsets in words. A row starts as zeros. A multiword number keeps 32 bits
// in each 64-bit word. The spare bits let carrying be deferred, so a GPU can add to each word
// independently.
namespace word {
inline constexpr int lowest = 0;   // ~ordered(minimum), so that both extremes merge by max()
inline constexpr int highest = 1;  // ordered(maximum)
inline constexpr int sum = 2;      // the values' sum in steps; wide enough for any float
inline constexpr int squares = sum + 6;
inline constexpr int classes = squares + 11;

// Level 0 counts the valid cells, and level k those at or above the kth break.
inline constexpr int per_level = 3;
constexpr CLINO_PORTABLE int cells(int level) {
  return classes + per_level * level;
}
constexpr CLINO_PORTABLE int area(int level) {
  return cells(level) + 1;
}
}  // namespace word

// Values are summed in fixed point, with a step of 2^-25 of the product's usual limit. The sum of
// the squares of `run_cells` such values fits in a word. The rare larger values are added one by
// one.
inline constexpr float usual_steps = 0x1p25F;
inline constexpr int run_cells = 1 << 13;

inline constexpr int max_breaks = 254;  // 255 classes and nodata fill a Byte

// A histogram has this many bins of one width. Slope in percent has no upper limit, so it has a
// tail of further bins, each 1/128 wider than the last at most.
inline constexpr int histogram_bins = 8192;
inline constexpr int tail_bins = 4096;
inline constexpr int tail_shift = 16;  // bits dropped from a Float32, leaving seven of its fraction

// Areas are summed in fixed point too. This is the number of steps in AreaSteps::unit.
inline constexpr float usual_area = 0x1p22F;
inline constexpr int usual_weight_shift = 6;

// The fixed-point scale for areas, where cells differ in area.
struct AreaSteps {
  double unit;  // in square metres
  // The low bits that are dropped from an area to make a histogram weight, since a bin is only one
  // word.
  int weight_shift;
};

// Rounds to a multiple of `step`, which is a power of two, or 0 for no rounding. Adding 2^23 steps
// pushes the finer bits out of the mantissa; larger values have no such bits. A direction that
// reaches `full_circle` becomes 0, which is north.
CLINO_PORTABLE inline float rounded_to(float value, float step, float full_circle = INFINITY) {
  const float shift = copysignf(step * 0x1p23F, value);
  const float rounded = fabsf(value) < fabsf(shift) ? (value + shift) - shift : value;
  return rounded >= full_circle && full_circle < INFINITY ? 0 : rounded;
}

// Which totals to gather for a product, and how a row stores them.
struct TallyRules {
  float steps_per_unit = 1;      // a power of two
  float rounding_step = 0;       // the output's rounding, which the totals apply too
  float full_circle = INFINITY;  // as in the output, directions from this up count as 0
  float area_scale = 0;  // a cell's area times its metric's determinant; 0 if areas are equal
  int weight_shift = usual_weight_shift;  // see AreaSteps
  float bins_per_unit = 0;                // a power of two; 0 for no histogram
  int bins_per_bar = 1;                   // fine bins in each bar of the reported histogram
  bool has_tail = false;
  // If true, the histogram is centred on 0, and the first class has no lower bound.
  bool is_signed = false;
  bool is_direction = false;  // if true, each row has the sums of the values' sines and cosines
  bool wraps = false;         // if true, the last level belongs to the first class, as north does
  int levels = 1;
  float thresholds[max_breaks + 1] = {-INFINITY};
  float percentile_step = 0;  // a power of two; 0 for no percentiles by zone

  [[nodiscard]] constexpr CLINO_PORTABLE bool rounds() const {
    return rounding_step > 0 || full_circle < INFINITY;
  }
  [[nodiscard]] CLINO_PORTABLE float as_stored(float value) const {
    return rounded_to(value, rounding_step, full_circle);
  }

  // Whether cells are weighted by their areas. If they are, the sines and cosines are weighted too,
  // a row ends with the area-weighted sums of the values and of their squares, and a second
  // histogram holds the areas.
  [[nodiscard]] constexpr CLINO_PORTABLE bool by_area() const { return area_scale != 0; }
  [[nodiscard]] constexpr CLINO_PORTABLE int sines() const { return word::cells(levels); }
  [[nodiscard]] constexpr CLINO_PORTABLE int cosines() const { return sines() + 3; }
  [[nodiscard]] constexpr CLINO_PORTABLE int area_sum() const {
    return sines() + (is_direction ? 6 : 0);
  }
  [[nodiscard]] constexpr CLINO_PORTABLE int area_squares() const { return area_sum() + 7; }
  [[nodiscard]] constexpr CLINO_PORTABLE int row_words() const {
    return by_area() ? area_squares() + 12 : area_sum();
  }

  [[nodiscard]] constexpr CLINO_PORTABLE int zero_bin() const {
    return is_signed ? histogram_bins / 2 : 0;
  }
  [[nodiscard]] constexpr CLINO_PORTABLE int bins() const {
    return bins_per_unit == 0 ? 0 : histogram_bins + (has_tail ? tail_bins : 0);
  }
  [[nodiscard]] constexpr CLINO_PORTABLE int histogram_words() const {
    return bins() * (by_area() ? 2 : 1);
  }

  // Returns the histogram weight of a cell whose area is given in steps. The weight is at least 1.
  [[nodiscard]] constexpr CLINO_PORTABLE std::uint32_t weight_of(std::uint32_t area) const {
    const std::uint32_t weight = (area + (1U << weight_shift >> 1)) >> weight_shift;
    return weight > 0 ? weight : 1;
  }
};

// Returns the number of a value's class, counted from 1, or 0 for NaN.
CLINO_PORTABLE inline float class_number(float value, const TallyRules& rules) {
  int number = 0;
  for (int level = 0; level < rules.levels; ++level)
    number += value >= rules.thresholds[level] ? 1 : 0;
  return static_cast<float>(rules.wraps && number == rules.levels ? 1 : number);
}

// Returns an integer that sorts as the float does, including negatives. -0 is treated as 0. `value`
// must not be NaN.
CLINO_PORTABLE inline std::uint32_t ordered(float value) {
  value += 0.0F;
  std::uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return (bits >> 31) != 0 ? ~bits : bits | 0x80000000U;
}

CLINO_PORTABLE inline std::uint32_t area_of(const BasicMetric<float>& metric, float area_scale) {
  constexpr float largest = 0x1.fffffep30F;
  const float determinant =
      metric.east_per_column * metric.north_per_row - metric.east_per_row * metric.north_per_column;
  const float area = area_scale / fabsf(determinant);
  // The area is not finite on a pole, where cells have no width, or outside the projection's
  // domain, where there is no result to count. Both count as 0.
  const float counted = area < largest ? area + 0.5F : area < INFINITY ? largest : 0;
  return static_cast<std::uint32_t>(static_cast<std::int32_t>(counted));
}

// Returns the area of a window's cell in steps, whether or not the cells differ in area.
CLINO_PORTABLE inline std::uint32_t area_at(Index x, Index y, const MetricView& metric,
                                            const TallyRules& rules) {
  return rules.by_area() ? area_of(metric.at(x, y), rules.area_scale)
                         : static_cast<std::uint32_t>(usual_area);
}

CLINO_PORTABLE inline int bin_of(float value, const TallyRules& rules) {
  const float bin = floorf(value * rules.bins_per_unit) + static_cast<float>(rules.zero_bin());
  if (bin < histogram_bins) return static_cast<int>(bin > 0 ? bin : 0);
  const auto in_tail = static_cast<int>((ordered(bin) - ordered(histogram_bins)) >> tail_shift);
  return histogram_bins + in_tail < rules.bins() ? histogram_bins + in_tail : rules.bins() - 1;
}

// sine_in_steps() takes -90 to 90 degrees, and returns the sine times `sine_steps`. It uses a
// Taylor series, because plain products and sums give the same bits on every device.
inline constexpr float sine_steps = 0x1p21F;

CLINO_PORTABLE inline int sine_in_steps(float degrees) {
  const float x = degrees * 0.017453292F;
  const float square = x * x;
  float series = 1 - square * (1.0F / 110);
  series = 1 - series * square * (1.0F / 72);
  series = 1 - series * square * (1.0F / 42);
  series = 1 - series * square * (1.0F / 20);
  series = 1 - series * square * (1.0F / 6);
  return static_cast<int>(x * series * sine_steps + copysignf(0.5F, degrees));
}

struct SineAndCosine {
  int sine;
  int cosine;
};

// Returns the fixed-point sine and cosine of 0 to 360 degrees. Both are 0 for NaN.
CLINO_PORTABLE inline SineAndCosine direction_in_steps(float degrees) {
  const bool valid = degrees == degrees;
  const float from_south = valid ? degrees - 180 : 0;
  const float beyond_side = fabsf(from_south) - 90;
  return {sine_in_steps(-copysignf(90 - fabsf(beyond_side), from_south)),
          sine_in_steps(valid ? beyond_side : 0)};
}

// Adds sign * magnitude * 2^shift to the multiword number that starts at word `first`, by calling
// add(word, amount).
template <class Add>
CLINO_PORTABLE void add_multiword(Add add, int first, Word magnitude, int shift = 0, int sign = 1) {
  int at = first + shift / 32;
  Word piece = magnitude << (shift % 32) & 0xFFFFFFFFU;
  for (Word rest = magnitude >> (32 - shift % 32); (piece | rest) != 0; rest >>= 32) {
    if (piece != 0) add(at, sign < 0 ? 0 - piece : piece);
    piece = rest & 0xFFFFFFFFU;
    ++at;
  }
}

template <class Add>
CLINO_PORTABLE void add_signed(Add add, int first, long long amount, int shift = 0) {
  add_multiword(add, first, amount < 0 ? -amount : amount, shift, amount < 0 ? -1 : 1);
}

template <class Add>
CLINO_PORTABLE void add_sums(Add add, long long sum, Word squares) {
  add_signed(add, word::sum, sum);
  add_multiword(add, word::squares, squares);
}

// The area-weighted sums of up to 64 cells. A square is split into two halves, so that each half
// times an area fits in a word.
struct AreaSums {
  enum { values, low_squares, high_squares, sines, cosines, count };
  static constexpr int most_cells = 64;
  static constexpr int half_bits = 25;

  long long of[count] = {};

  // The magnitude of `steps` must not exceed usual_steps.
  CLINO_PORTABLE void add(std::int32_t steps, std::uint32_t area) {
    const auto square = static_cast<Word>(static_cast<long long>(steps) * steps);
    of[values] += static_cast<long long>(steps) * static_cast<std::int32_t>(area);
    of[low_squares] += static_cast<long long>(
        Word{static_cast<std::uint32_t>(square) & ((1U << half_bits) - 1)} * area);
    of[high_squares] +=
        static_cast<long long>(Word{static_cast<std::uint32_t>(square >> half_bits)} * area);
  }
  CLINO_PORTABLE void add(SineAndCosine direction, std::uint32_t area) {
    of[sines] += static_cast<long long>(direction.sine) * static_cast<std::int32_t>(area);
    of[cosines] += static_cast<long long>(direction.cosine) * static_cast<std::int32_t>(area);
  }

  // Adds amount * 2^shift to the place that the kth sum has in a row.
  template <class Add>
  CLINO_PORTABLE static void add_to_row(Add add, const TallyRules& rules, int k, long long amount,
                                        int shift = 0) {
    const int first = k == values    ? rules.area_sum()
                      : k == sines   ? rules.sines()
                      : k == cosines ? rules.cosines()
                                     : rules.area_squares();
    add_signed(add, first, amount, shift + (k == high_squares ? half_bits : 0));
  }
};

// Adds a value of more than usual_steps steps. Such a float is already a whole number of steps.
template <class Add>
CLINO_PORTABLE void add_large(Add add, float value, std::uint32_t area, const TallyRules& rules) {
  int exponent = 0;
  const float finite = fminf(fabsf(value), 0x1.fffffep127F);
  const auto digits = static_cast<std::int32_t>(frexpf(finite, &exponent) * 0x1p24F);
  const int shift = exponent - 24 + ilogbf(rules.steps_per_unit);
  add_signed(add, word::sum, value < 0 ? -digits : digits, shift);
  add_signed(add, word::squares, static_cast<long long>(digits) * digits, 2 * shift);
  if (!rules.by_area()) return;
  AreaSums sums;
  sums.add(value < 0 ? -digits : digits, area);
  for (int k = 0; k < AreaSums::sines; ++k)
    AreaSums::add_to_row(add, rules, k, sums.of[k], k == AreaSums::values ? shift : 2 * shift);
}

}  // namespace clino

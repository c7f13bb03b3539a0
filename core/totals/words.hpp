#pragma once

// Statistics as rows of integers. Adding integers is exact and the same in any order, so windows,
// threads, devices and machines make no difference to the result.

#include <cmath>
#include <cstdint>
#include <cstring>

#include "core/metric.hpp"

namespace clino {

using Word = unsigned long long;

// A row's words. It starts as zeros. Wide numbers take a word for every 32 bits, which leaves room
// to put off carrying, and so lets a GPU add to each word by itself.
namespace word {
inline constexpr int lowest = 0;  // ~ordered(minimum), so that this too merges by taking the larger
inline constexpr int highest = 1;  // ordered(maximum)
inline constexpr int sum = 2;      // of the values in steps; wide enough for any float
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

// Values are summed as whole numbers of a step, 2^-25 of the product's usual limit. The squares of
// `run_cells` of those fit a word. The rare larger values are added one by one.
inline constexpr float usual_steps = 0x1p25F;
inline constexpr int run_cells = 1 << 13;

inline constexpr int max_breaks = 254;  // with the class below them and nodata, a Byte
inline constexpr int histogram_bins = 8192;

// Areas are summed as whole numbers too, of which the cell at the raster's centre has this many.
inline constexpr float usual_area = 0x1p22F;

// What to gather of a product.
struct TallyRules {
  float steps_per_unit = 1;  // a power of two
  float rounding_step = 0;   // if the output is rounded, so are the values that describe it
  float area_scale = 0;      // a cell's area times its metric's determinant; 0 if all are alike
  float bins_per_unit = 0;   // a power of two; 0 for no histogram
  int bins_per_bar = 1;      // of the histogram that is reported
  bool is_signed = false;    // then the histogram has 0 in its middle, and the first class no start
  bool is_direction = false;  // then each row ends with the sums of the values' sines and cosines
  int levels = 1;
  float thresholds[max_breaks + 1] = {-INFINITY};
  float percentile_step = 0;  // a power of two; 0 for no percentiles by zone
  Word hidden[4] = {};        // a bit for each class number that a raster has as nodata

  [[nodiscard]] constexpr CLINO_PORTABLE bool hides(int number) const {
    return (hidden[number / 64] >> (number % 64) & 1) != 0;
  }
  [[nodiscard]] constexpr CLINO_PORTABLE int zero_bin() const {
    return is_signed ? histogram_bins / 2 : 0;
  }
  [[nodiscard]] constexpr CLINO_PORTABLE int sines() const { return word::cells(levels); }
  [[nodiscard]] constexpr CLINO_PORTABLE int cosines() const { return sines() + 2; }
  [[nodiscard]] constexpr CLINO_PORTABLE int row_words() const {
    return is_direction ? cosines() + 2 : sines();
  }
};

// To a multiple of `step`, a power of two or 0. Adding 2^23 steps pushes the finer bits off the
// end; larger values have none.
CLINO_PORTABLE inline float rounded_to(float value, float step) {
  const float shift = copysignf(step * 0x1p23F, value);
  const float rounded = (value + shift) - shift;
  return fabsf(value) < fabsf(shift) ? rounded : value;
}

// From 1, and 0 for NaN or a hidden class.
CLINO_PORTABLE inline float class_number(float value, const TallyRules& rules) {
  int number = 0;
  for (int level = 0; level < rules.levels; ++level)
    number += value >= rules.thresholds[level] ? 1 : 0;
  return rules.hides(number) ? 0 : static_cast<float>(number);
}

// An integer that sorts as the float does, negatives too, with -0 taken for 0. Not for NaN.
CLINO_PORTABLE inline std::uint32_t ordered(float value) {
  value += 0.0F;
  std::uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return (bits >> 31) != 0 ? ~bits : bits | 0x80000000U;
}

CLINO_PORTABLE inline std::uint32_t area_of(const BasicMetric<float>& metric, float area_scale) {
  const float determinant =
      metric.east_per_column * metric.north_per_row - metric.east_per_row * metric.north_per_column;
  const float area = area_scale / fabsf(determinant);
  // A row of cells on a pole has no width. Off the ground, there is no result to count.
  if (!(area < INFINITY)) return 0;
  return static_cast<std::uint32_t>(area < 0x1p31F ? area + 0.5F : 0x1p31F);
}

CLINO_PORTABLE inline int bin_of(float value, const TallyRules& rules) {
  const float bin = floorf(value * rules.bins_per_unit) + static_cast<float>(rules.zero_bin());
  return bin < histogram_bins - 1 ? static_cast<int>(bin > 0 ? bin : 0) : histogram_bins - 1;
}

// The sine of -90 to 90 degrees, in steps. Plain products and sums give the same on every device.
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

// Of 0 to 360 degrees. Both are 0 for NaN.
CLINO_PORTABLE inline SineAndCosine direction_in_steps(float degrees) {
  const bool valid = degrees == degrees;
  const float from_south = valid ? degrees - 180 : 0;
  const float beyond_side = fabsf(from_south) - 90;
  return {sine_in_steps(-copysignf(90 - fabsf(beyond_side), from_south)),
          sine_in_steps(valid ? beyond_side : 0)};
}

// Adds sign * magnitude * 2^shift to the wide number at word `first`, by add(word, amount).
template <class Add>
CLINO_PORTABLE void add_wide(Add add, int first, Word magnitude, int shift = 0, int sign = 1) {
  int at = first + shift / 32;
  Word piece = magnitude << (shift % 32) & 0xFFFFFFFFU;
  for (Word rest = magnitude >> (32 - shift % 32); (piece | rest) != 0; rest >>= 32) {
    if (piece != 0) add(at, sign < 0 ? 0 - piece : piece);
    piece = rest & 0xFFFFFFFFU;
    ++at;
  }
}

template <class Add>
CLINO_PORTABLE void add_signed(Add add, int first, long long amount) {
  add_wide(add, first, amount < 0 ? -amount : amount, 0, amount < 0 ? -1 : 1);
}

template <class Add>
CLINO_PORTABLE void add_sums(Add add, long long sum, Word squares) {
  add_signed(add, word::sum, sum);
  add_wide(add, word::squares, squares);
}

// For a value beyond usual_steps, which is a whole number of steps as it stands.
template <class Add>
CLINO_PORTABLE void add_large(Add add, float value, float steps_per_unit) {
  int exponent = 0;
  const float finite = fminf(fabsf(value), 0x1.fffffep127F);
  const auto digits = static_cast<Word>(frexpf(finite, &exponent) * 0x1p24F);
  const int shift = exponent - 24 + ilogbf(steps_per_unit);
  add_wide(add, word::sum, digits, shift, value < 0 ? -1 : 1);
  add_wide(add, word::squares, digits * digits, 2 * shift);
}

}  // namespace clino

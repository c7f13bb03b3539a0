#include <array>

#include "core/totals/tally.hpp"
#include "kernels/cpu/kernels.hpp"
#include "kernels/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/tally.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clino::cpu::HWY_NAMESPACE {

// The loops are plain: they are of integers, which the compiler vectorises for each target.
class Counter {
 public:
  static constexpr Index longest = 1024;

  Counter(View<const float> cells, float nodata, const MetricView& metric, const TallyRules& rules)
      : cells_(cells), nodata_(nodata), metric_(metric), rules_(rules) {}

  void add(Index x, Index y, Index length, std::span<Word> row, std::span<Word> histogram = {}) {
    const auto add_to = [&](int at, Word amount) { row[at] += amount; };
    length_ = length;
    load(&cells_.at(x, y));
    const Word count = add_moments(row, add_to);
    if (count == 0) return;
    if (rules_.is_direction) add_directions(add_to);
    if (rules_.area_scale != 0) load_areas(x, y);
    for (int level = 0; level < rules_.levels; ++level) {
      const float threshold = rules_.thresholds[level];
      add_to(word::cells(level), level == 0 ? count : cells_from(threshold));
      if (rules_.area_scale != 0) add_wide(add_to, word::area(level), area_from(threshold));
    }
    for (Index k = 0; !histogram.empty() && k < length; ++k) {
      if (!std::isnan(values_[k])) ++histogram[bin_of(values_[k], rules_)];
    }
  }

 private:
  void load(const float* __restrict from) {
    const float nodata = nodata_;
    const float step = rules_.rounding_step;
    float* __restrict values = values_.data();
    for (Index k = 0; k < length_; ++k) values[k] = from[k] == nodata ? NAN : from[k];
    for (Index k = 0; step > 0 && k < length_; ++k) values[k] = rounded_to(values[k], step);
  }

  template <class Add>
  Word add_moments(std::span<Word> row, Add add_to) const {
    const float steps_per_unit = rules_.steps_per_unit;
    std::uint32_t lowest = 0;
    std::uint32_t highest = 0;
    std::uint32_t count = 0;
    std::uint32_t usual_count = 0;
    long long sum = 0;
    long long squares = 0;
    for (Index k = 0; k < length_; ++k) {
      const float value = values_[k];
      const std::uint32_t valid = value == value ? ~0U : 0U;
      const std::uint32_t key = ordered(value);
      lowest = std::max(lowest, ~key & valid);
      highest = std::max(highest, key & valid);
      count -= valid;
      const float scaled = value * steps_per_unit;
      const bool usual = std::abs(scaled) <= usual_steps;
      usual_count += usual ? 1 : 0;
      const auto steps = static_cast<std::int32_t>(std::nearbyint(usual ? scaled : 0.0F));
      sum += steps;
      squares += static_cast<long long>(steps) * steps;
    }
    row[word::lowest] = std::max<Word>(row[word::lowest], lowest);
    row[word::highest] = std::max<Word>(row[word::highest], highest);
    add_sums(add_to, sum, squares);
    for (Index k = 0; usual_count < count && k < length_; ++k) {
      if (std::abs(values_[k] * steps_per_unit) > usual_steps) {
        add_large(add_to, values_[k], steps_per_unit);
      }
    }
    return count;
  }

  template <class Add>
  void add_directions(Add add_to) const {
    long long sines = 0;
    long long cosines = 0;
    for (Index k = 0; k < length_; ++k) {
      const SineAndCosine one = direction_in_steps(values_[k]);
      sines += one.sine;
      cosines += one.cosine;
    }
    add_signed(add_to, rules_.sines(), sines);
    add_signed(add_to, rules_.cosines(), cosines);
  }

  void load_areas(Index x, Index y) {
    if (metric_.patches == nullptr) {
      std::fill_n(areas_.begin(), length_, area_of(metric_.at(x, y), rules_.area_scale));
      return;
    }
    for (Index k = 0; k < length_; ++k)
      areas_[k] = area_of(metric_.at(x + k, y), rules_.area_scale);
  }

  [[nodiscard]] Word cells_from(float threshold) const {
    std::uint32_t count = 0;
    for (Index k = 0; k < length_; ++k) count += values_[k] >= threshold ? 1 : 0;
    return count;
  }

  [[nodiscard]] Word area_from(float threshold) const {
    Word area = 0;
    for (Index k = 0; k < length_; ++k) area += areas_[k] & (values_[k] >= threshold ? ~0U : 0U);
    return area;
  }

  View<const float> cells_;
  float nodata_;
  const MetricView& metric_;
  const TallyRules& rules_;

  // The run in hand, with NaN for nodata.
  Index length_ = 0;
  alignas(64) std::array<float, longest> values_{};
  alignas(64) std::array<std::uint32_t, longest> areas_{};
};

void run_tally(View<const float> cells, float nodata, const MetricView& metric, Tally& into) {
  Counter counter(cells, nodata, metric, into.rules());
  for (Index y = 0; y < cells.height; ++y) {
    for (Index x = 0; x < cells.width; x += Counter::longest) {
      counter.add(x, y, std::min(Counter::longest, cells.width - x), into.row(0), into.histogram());
    }
  }
  for (const Span& span : into.spans())
    counter.add(span.x, span.y, span.length, into.row(span.row));
}

}  // namespace clino::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clino::cpu {

HWY_EXPORT(run_tally);

void tally(View<const float> cells, float nodata, const MetricView& metric, Tally& into) {
  HWY_DYNAMIC_DISPATCH(run_tally)(cells, nodata, metric, into);
}

}  // namespace clino::cpu
#endif

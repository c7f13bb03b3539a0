#include <array>

#include "core/totals/tally.hpp"
#include "core/vector_targets.hpp"
#include "kernels/cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/tally.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clino::cpu::HWY_NAMESPACE {

// Adds runs of results to a tally. The loops need no Highway operations: they accumulate integers,
// so the compiler vectorises them for each target.
class Counter {
 public:
  static constexpr Index longest = 1024;

  Counter(View<const float> cells, float nodata, const MetricView& metric, const TallyRules& rules)
      : cells_(cells), nodata_(nodata), metric_(metric), rules_(rules) {}

  void add(Index x, Index y, Index length, std::span<Word> row, std::span<Word> histogram = {}) {
    const auto add_to = [&](int at, Word amount) { row[at] += amount; };
    length_ = length;
    load(&cells_.at(x, y));
    if (rules_.by_area()) load_areas(x, y);
    const Word count = add_moments(row, add_to);
    if (count == 0) return;
    if (rules_.is_direction) add_directions(add_to);
    for (int level = 0; level < rules_.levels; ++level) {
      const float threshold = rules_.thresholds[level];
      add_to(word::cells(level), level == 0 ? count : cells_from(threshold));
      if (rules_.by_area())
        add_multiword(add_to, word::area(level),
                      same_areas_ ? areas_[0] * (level == 0 ? count : cells_from(threshold))
                                  : area_from(threshold));
    }
    if (!histogram.empty()) add_to_histogram(histogram);
  }

 private:
  void load(const float* __restrict from) {
    const float nodata = nodata_;
    const float step = rules_.rounding_step;
    const float full_circle = rules_.full_circle;
    float* __restrict values = values_.data();
    for (Index k = 0; k < length_; ++k) values[k] = from[k] == nodata ? NAN : from[k];
    if (!rules_.rounds()) return;
    for (Index k = 0; k < length_; ++k) values[k] = rounded_to(values[k], step, full_circle);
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
    if (rules_.by_area() && same_areas_) {
      add_times_area(add_to, rules_.area_sum(), sum);
      add_times_area(add_to, rules_.area_squares(), squares);
    } else if (rules_.by_area()) {
      add_by_area(add_to, [&](float value) {
        const float scaled = value * steps_per_unit;
        return static_cast<std::int32_t>(
            std::nearbyint(std::abs(scaled) <= usual_steps ? scaled : 0.0F));
      });
    }
    for (Index k = 0; usual_count < count && k < length_; ++k) {
      if (std::abs(values_[k] * steps_per_unit) > usual_steps) {
        add_large(add_to, values_[k], areas_[same_areas_ ? 0 : k], rules_);
      }
    }
    return count;
  }

  // Adds sum * area to the multiword number at word `first`, for a run whose cells have equal
  // areas.
  template <class Add>
  void add_times_area(Add add_to, int first, long long sum) const {
    const long long area = areas_[0];
    add_signed(add_to, first, (sum & 0xFFFFFFFF) * area);
    add_signed(add_to, first, (sum >> 32) * area, 32);
  }

  // Adds area-weighted sums, for a run whose cells differ in area. term_of(value) returns the term
  // to pass to AreaSums::add().
  template <class Add, class TermOf>
  void add_by_area(Add add_to, TermOf term_of) const {
    std::array<Int128, AreaSums::count> totals{};
    for (Index first = 0; first < length_; first += AreaSums::most_cells) {
      AreaSums sums;
      const Index end = std::min(first + AreaSums::most_cells, length_);
      for (Index k = first; k < end; ++k) sums.add(term_of(values_[k]), areas_[k]);
      for (int k = 0; k < AreaSums::count; ++k) totals[k] += sums.of[k];
    }
    for (int k = 0; k < AreaSums::count; ++k) {
      AreaSums::add_to_row(add_to, rules_, k, static_cast<long long>(totals[k] & 0xFFFFFFFF));
      AreaSums::add_to_row(add_to, rules_, k, static_cast<long long>(totals[k] >> 32), 32);
    }
  }

  template <class Add>
  void add_directions(Add add_to) const {
    if (rules_.by_area() && !same_areas_)
      return add_by_area(add_to, [](float value) { return direction_in_steps(value); });
    long long sines = 0;
    long long cosines = 0;
    for (Index k = 0; k < length_; ++k) {
      const SineAndCosine one = direction_in_steps(values_[k]);
      sines += one.sine;
      cosines += one.cosine;
    }
    add_times_area(add_to, rules_.sines(), sines);
    add_times_area(add_to, rules_.cosines(), cosines);
  }

  void add_to_histogram(std::span<Word> histogram) const {
    const TallyRules& rules = rules_;
    Word* const weights = rules.by_area() ? &histogram[rules.bins()] : nullptr;
    const Word first_weight = rules.weight_of(areas_[0]);
    for (Index k = 0; k < length_; ++k) {
      if (std::isnan(values_[k])) continue;
      const int bin = bin_of(values_[k], rules);
      ++histogram[bin];
      if (weights != nullptr)
        weights[bin] += same_areas_ ? first_weight : rules.weight_of(areas_[k]);
    }
  }

  void load_areas(Index x, Index y) {
    const float scale = rules_.area_scale;
    if (same_areas_) return void(areas_[0] = area_of(metric_.of_row(y), scale));
    for (Index k = 0; k < length_;) {
      const int first = metric_.patch_x(x + k);
      const auto count = static_cast<int>(std::min(patch_size - first, length_ - k));
      const Patch patch = metric_.patch_at(x + k, y);
      const int row = metric_.patch_y(y);
      std::uint32_t* __restrict areas = &areas_[k];
      if (patch.listed < 0) {
        for (int n = 0; n < count; ++n) areas[n] = area_of(patch.at(first + n, row), scale);
      } else {
        for (int n = 0; n < count; ++n) areas[n] = area_of(metric_.in_patch(x + k + n, y), scale);
      }
      k += count;
    }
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

  // Whether all cells of a row have the same area. If so, only areas_[0] is filled in.
  bool same_areas_ = metric_.patches == nullptr;

  // The current run, with NaN for nodata.
  Index length_ = 0;
  alignas(64) std::array<float, longest> values_{};
  alignas(64) std::array<std::uint32_t, longest> areas_{
      1};  // areas_[0] stays 1 unless cells count by area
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

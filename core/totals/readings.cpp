// From the integers of Totals to the numbers of a report.

#include <bit>
#include <numeric>

#include "core/reference/reference.hpp"
#include "core/totals/totals.hpp"

namespace clino {
namespace {

// Converts a multiword number. Where long double has more digits than double, they only make the
// standard deviation a little more accurate.
long double value_of(std::span<const Word> words) {
  long double value = 0;
  for (std::size_t k = words.size(); k-- > 0;) {
    value = value * 0x1p32L + static_cast<long long>(words[k]);
  }
  return value;
}

double float_from_ordered(Word key) {
  const auto bits = static_cast<std::uint32_t>(key);
  return std::bit_cast<float>((bits >> 31) != 0 ? bits & 0x7FFFFFFFU : ~bits);
}

// Returns the multiword number in words [begin, end) plus `of_shares`, the matching sum of the
// weighted cells, on a common scale. If `by_area`, the multiword number is scaled by steps of area.
long double with_shares(std::span<const Word> row, int begin, int end, Int128 of_shares,
                        bool by_area) {
  return value_of(row.subspan(begin, end - begin)) / (by_area ? usual_area : 1) +
         static_cast<long double>(of_shares) / unit_weight;
}

long double total_weight(std::span<const Word> row, const WeightedTotals& weighted, bool by_area) {
  const int first = by_area ? word::area(0) : word::cells(0);
  return with_shares(row, first, first + (by_area ? 2 : 1), weighted.at(sum::weight(0)), by_area);
}

}  // namespace

// The result is in multiples of `cell_area_`.
double Totals::area_at_or_above(const Entry& entry, int level) const {
  if (level == rules_.levels) return 0;
  const auto& [row, weighted] = entry;
  const Int128 of_shares = weighted.at(sum::area(level));
  if (!rules_.by_area())
    return static_cast<double>(row[word::cells(level)]) +
           static_cast<double>(of_shares) / unit_weight / usual_area;
  return static_cast<double>(
      with_shares(row, word::area(level), word::area(level) + 2, of_shares, false) / usual_area);
}

Statistics Totals::linear_statistics_of(const Entry& entry, bool by_area) const {
  const auto& [row, weighted] = entry;
  Statistics result{
      .count = static_cast<std::int64_t>(row[word::cells(0)] + weighted.at(sum::cells(0)))};
  if (result.count == 0) return result;
  by_area = by_area && total_weight(row, weighted, true) > 0;  // the cells on a pole have no area
  const long double weight = total_weight(row, weighted, by_area);
  const int sums = by_area ? rules_.area_sum() : word::sum;
  const int squares = by_area ? rules_.area_squares() : word::squares;
  const int end = by_area ? rules_.row_words() : word::classes;
  const long double mean =
      with_shares(row, sums, squares, weighted.at(sum::values), by_area) / weight;
  const long double variance =
      with_shares(row, squares, end, weighted.at(sum::squares), by_area) / weight - mean * mean;
  result.min =
      float_from_ordered(~std::max(row[word::lowest], static_cast<Word>(weighted.at(sum::lowest))));
  result.max = float_from_ordered(
      std::max(row[word::highest], static_cast<Word>(weighted.at(sum::highest))));
  // Rounding to steps could put the mean of nearly equal values outside their range.
  result.mean =
      std::clamp(static_cast<double>(mean / rules_.steps_per_unit), result.min, result.max);
  result.stddev =
      result.min == result.max
          ? 0
          : static_cast<double>(std::sqrt(std::max(variance, 0.0L))) / rules_.steps_per_unit;
  return result;
}

Statistics Totals::statistics_of(const Entry& entry) const {
  Statistics result = linear_statistics_of(entry, rules_.by_area());
  // For directions that span at most a degree, linear and circular statistics agree, and the linear
  // ones are more precise.
  if (!rules_.is_direction || !(result.max - result.min > 1)) return result;
  const auto mean_at = [&](int first, int of_shares) {
    return static_cast<double>(with_shares(entry.row, first, first + 3,
                                           entry.weighted.at(of_shares), rules_.by_area()) /
                               total_weight(entry.row, entry.weighted, rules_.by_area())) /
           sine_steps;
  };
  const double sine = mean_at(rules_.sines(), sum::sines);
  const double cosine = mean_at(rules_.cosines(), sum::cosines);
  const double mean = std::atan2(sine, cosine) * degrees_per_radian;
  result.mean = mean < -1e-4 ? mean + 360 : std::max(mean, 0.0);
  result.stddev =
      std::sqrt(std::max(0.0, -2 * std::log(std::hypot(sine, cosine)))) * degrees_per_radian;
  return result;
}

std::vector<SlopeClass> Totals::classes_of(const Entry& entry, int dimension) const {
  const auto cells_from = [&](int level) {
    return level == rules_.levels ? 0
                                  : static_cast<std::int64_t>(entry.row[word::cells(level)] +
                                                              entry.weighted.at(sum::cells(level)));
  };
  std::vector<SlopeClass> classes;
  for (int level = 0; !breaks_.empty() && level < rules_.levels; ++level) {
    classes.push_back({.from = level > 0          ? breaks_[level - 1]
                               : rules_.is_signed ? -INFINITY
                                                  : 0,
                       .to = level + 1 == rules_.levels ? INFINITY : breaks_[level],
                       .cells = cells_from(level) - cells_from(level + 1),
                       .area_m2 = cell_area_ * (area_at_or_above(entry, level) -
                                                area_at_or_above(entry, level + 1))});
    const auto weight = static_cast<double>(entry.weighted.at(sum::weight(level)) -
                                            entry.weighted.at(sum::weight(level + 1)));
    SlopeClass& one = classes.back();
    if (dimension == 1) one.length_m = weight / unit_weight;
    one.percent =
        100 * (dimension == 2 ? one.area_m2 / (cell_area_ * area_at_or_above(entry, 0))
                              : weight / static_cast<double>(entry.weighted.at(sum::weight(0))));
  }
  if (rules_.wraps) {
    SlopeClass& first = classes.front();
    const SlopeClass& last = classes.back();
    first.from = last.from;
    first.cells += last.cells;
    first.area_m2 += last.area_m2;
    first.percent += last.percent;
    if (first.length_m) *first.length_m += last.length_m.value_or(0);
    classes.pop_back();
  }
  return classes;
}

// Directions are ranked starting from the direction opposite their mean.
std::vector<Percentile> Totals::percentiles_of(const Entry& entry) const {
  if (percents_.empty()) return {};
  const Statistics all = statistics_of(entry);
  const double step = rules_.percentile_step;
  const std::vector<Index> bins =
      rules_.is_direction && all.count > 0
          ? entry.weighted.histogram.bins_at(percents_,
                                             std::llround(std::fmod(all.mean + 180, 360) / step))
          : entry.weighted.histogram.bins_at(percents_);
  // Rounded values lie at the start of their bins.
  const double within = rules_.rounding_step >= step ? 0 : 0.5;
  std::vector<Percentile> found(percents_.size());
  for (std::size_t k = 0; k < found.size(); ++k) {
    found[k].percent = percents_[k];
    if (!bins.empty())
      found[k].value = std::clamp((static_cast<double>(bins[k]) + within) * step, all.min, all.max);
  }
  return found;
}

ZoneReport Totals::report_on(const ZoneName& zone) const {
  const auto found = by_zone_.find(zone.id);
  const Entry nothing{Row(found == by_zone_.end() ? rules_.row_words() : 0)};
  const Entry& entry = found != by_zone_.end() ? found->second : nothing;
  ZoneReport report{.zone = zone.text,
                    .is_number = zone.is_number,
                    .statistics = statistics_of(entry),
                    .area_m2 = cell_area_ * area_at_or_above(entry, 0),
                    .classes = classes_of(entry, zone.dimension),
                    .percentiles = percentiles_of(entry)};
  const auto weight = static_cast<double>(total_weight(entry.row, entry.weighted, false));
  const double own = zone.size.value_or(
      cell_area_ * static_cast<double>(entry.weighted.at(sum::zone_area)) / usual_area);
  if (own > 0) report.share = (zone.dimension == 2 ? report.area_m2 : weight) / own;
  if (zone.dimension == 1) report.length_m = weight;
  return report;
}

}  // namespace clino

// From the integers of Totals to the numbers of a report.

#include <bit>
#include <numeric>

#include "core/reference.hpp"
#include "core/totals/totals.hpp"

namespace clino {
namespace {

// The extra digits of a long double, where it has any, only make the deviation a little closer.
long double value_of(std::span<const Word> wide) {
  long double value = 0;
  for (std::size_t k = wide.size(); k-- > 0;) {
    value = value * 0x1p32L + static_cast<long long>(wide[k]);
  }
  return value;
}

double unordered(Word key) {
  const auto bits = static_cast<std::uint32_t>(key);
  return std::bit_cast<float>((bits >> 31) != 0 ? bits & 0x7FFFFFFFU : ~bits);
}

// The wide number from word `begin` to `end`, with its like of the cells that count by a weight.
long double with_shares(std::span<const Word> row, int begin, int end, Int128 of_shares) {
  return value_of(row.subspan(begin, end - begin)) +
         static_cast<long double>(of_shares) / unit_weight;
}

long double weight_at_or_above(std::span<const Word> row, const Details& details, int level) {
  return with_shares(row, word::cells(level), word::cells(level) + 1,
                     details.at(sum::weight(level)));
}

}  // namespace

// In cells of the raster's centre.
double Totals::area_at_or_above(const Entry& entry, int level) const {
  if (level == rules_.levels) return 0;
  const auto& [row, details] = entry;
  const Int128 of_shares = details.at(sum::area(level));
  if (rules_.area_scale == 0)
    return static_cast<double>(row[word::cells(level)]) +
           static_cast<double>(of_shares) / unit_weight / usual_area;
  return static_cast<double>(with_shares(row, word::area(level), word::area(level) + 2, of_shares) /
                             usual_area);
}

Statistics Totals::plain_statistics_of(const Entry& entry) const {
  const auto& [row, details] = entry;
  Statistics result{.count =
                        static_cast<std::int64_t>(row[word::cells(0)] + details.at(sum::cells(0)))};
  if (result.count == 0) return result;
  const long double weight = weight_at_or_above(row, details, 0);
  const long double mean =
      with_shares(row, word::sum, word::squares, details.at(sum::values)) / weight;
  const long double variance =
      with_shares(row, word::squares, word::classes, details.at(sum::squares)) / weight -
      mean * mean;
  result.min = unordered(~std::max(row[word::lowest], static_cast<Word>(details.at(sum::lowest))));
  result.max = unordered(std::max(row[word::highest], static_cast<Word>(details.at(sum::highest))));
  // Rounding to steps must not put the mean of like values outside them.
  result.mean =
      std::clamp(static_cast<double>(mean / rules_.steps_per_unit), result.min, result.max);
  result.stddev =
      result.min == result.max
          ? 0
          : static_cast<double>(std::sqrt(std::max(variance, 0.0L))) / rules_.steps_per_unit;
  return result;
}

Statistics Totals::statistics_of(const Entry& entry) const {
  Statistics result = plain_statistics_of(entry);
  // Within a degree, the two kinds agree, and the plain one has more digits.
  if (!rules_.is_direction || !(result.max - result.min > 1)) return result;
  const auto mean_at = [&](int first, int of_shares) {
    return static_cast<double>(
               with_shares(entry.row, first, first + 2, entry.details.at(of_shares)) /
               weight_at_or_above(entry.row, entry.details, 0)) /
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

std::vector<SlopeClass> Totals::classes_of(const Entry& entry, bool with_lengths) const {
  const auto cells_from = [&](int level) {
    return level == rules_.levels ? 0
                                  : static_cast<std::int64_t>(entry.row[word::cells(level)] +
                                                              entry.details.at(sum::cells(level)));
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
    if (!with_lengths) continue;
    const Int128 weight =
        entry.details.at(sum::weight(level)) - entry.details.at(sum::weight(level + 1));
    classes.back().length_m = static_cast<double>(weight) / unit_weight;
  }
  return classes;
}

// Directions are put in order from the one opposite their mean.
std::vector<Percentile> Totals::percentiles_of(const Entry& entry) const {
  if (percents_.empty()) return {};
  const Statistics all = statistics_of(entry);
  const double step = rules_.percentile_step;
  const std::vector<Index> bins =
      rules_.is_direction && all.count > 0
          ? entry.details.spread.bins_at(percents_,
                                         std::llround(std::fmod(all.mean + 180, 360) / step))
          : entry.details.spread.bins_at(percents_);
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
                    .classes = classes_of(entry, zone.dimension == 1),
                    .percentiles = percentiles_of(entry)};
  const auto weight = static_cast<double>(weight_at_or_above(entry.row, entry.details, 0));
  const double own = zone.size.value_or(
      cell_area_ * static_cast<double>(entry.details.at(sum::own_area)) / usual_area);
  if (own > 0) report.share = (zone.dimension == 2 ? report.area_m2 : weight) / own;
  if (zone.dimension == 1) report.length_m = weight;
  return report;
}

Distribution Totals::distribution() const {
  const int bins_per_bar = rules_.bins_per_bar;
  const double bin = 1.0 / rules_.bins_per_unit;
  const Statistics all = statistics();
  Distribution result{.bin_width = bin * bins_per_bar, .resolution = bin};
  for (int k = 0; k < histogram_bins; ++k) {
    if (histogram_[k] == 0) continue;
    result.counts.resize(k / bins_per_bar + 1);
    result.counts.back() += static_cast<std::int64_t>(histogram_[k]);
  }
  std::vector<Word> up_to(histogram_bins);
  std::partial_sum(histogram_.begin(), histogram_.end(), up_to.begin());
  for (const int percent : {1, 5, 10, 25, 50, 75, 90, 95, 99}) {
    const Word rank = ceil_div(all.count * percent, 100);
    const Index at = std::lower_bound(up_to.begin(), up_to.end(), rank) - up_to.begin();
    const bool in_open_bin = at >= histogram_bins - 1 || (at == 0 && rules_.is_signed);
    if (all.count == 0 || in_open_bin) continue;
    result.percentiles[percent] =
        std::clamp((static_cast<double>(at - rules_.zero_bin()) + 0.5) * bin, all.min, all.max);
  }
  return result;
}

}  // namespace clino

#include "core/totals/totals.hpp"

#include <bit>
#include <numeric>

#include "clino/errors.hpp"
#include "core/reference.hpp"

namespace clino {
namespace {

void carry(std::span<Word> wide) {
  for (std::size_t k = 0; k + 1 < wide.size(); ++k) {
    wide[k + 1] += static_cast<Word>(static_cast<long long>(wide[k]) >> 32);
    wide[k] &= 0xFFFFFFFFU;
  }
}

// The extra digits of a long double, where it has any, only make the deviation a little closer.
long double value_of(std::span<const Word> wide) {
  long double value = 0;
  for (std::size_t k = wide.size(); k-- > 0;) {
    value = value * 0x1p32L + static_cast<long long>(wide[k]);
  }
  return value;
}

template <class T>
std::span<T> words_between(std::span<T> row, int begin, int end) {
  return row.subspan(begin, end - begin);
}

double unordered(Word key) {
  const auto bits = static_cast<std::uint32_t>(key);
  return std::bit_cast<float>((bits >> 31) != 0 ? bits & 0x7FFFFFFFU : ~bits);
}

}  // namespace

TallyRules tally_rules_for(const Product& product, const Stencil& stencil, bool with_histogram) {
  const ValueRange range = product.range(stencil);
  TallyRules rules{.steps_per_unit = usual_steps / range.usual_limit,
                   .bins_per_bar = range.bins_per_bar,
                   .is_signed = product.value_kind == ValueKind::deviation,
                   .is_direction = product.value_kind == ValueKind::direction};
  if (with_histogram) {
    rules.bins_per_unit =
        static_cast<float>(histogram_bins - rules.zero_bin()) / range.histogram_limit;
  }
  return rules;
}

void set_breaks(TallyRules& rules, std::span<const double> breaks) {
  rules.levels = 1;
  for (const double value : breaks) {
    const auto nearest = static_cast<float>(value);
    rules.thresholds[rules.levels++] =
        nearest < value ? std::nextafter(nearest, INFINITY) : nearest;
  }
}

Totals::Totals(const TallyRules& rules, std::vector<double> breaks, double cell_area)
    : rules_(rules),
      breaks_(std::move(breaks)),
      cell_area_(cell_area),
      histogram_(rules.bins_per_unit > 0 ? histogram_bins : 0) {
  set_breaks(rules_, breaks_);
  whole_.resize(rules_.row_words());
  elsewhere_.resize(rules_.row_words());
}

void Totals::add_row(Row& to, std::span<const Word> from) const {
  to.resize(from.size());
  for (int k = 0; k < std::ssize(from); ++k) {
    to[k] = k < word::sum ? std::max(to[k], from[k]) : to[k] + from[k];
  }
  const std::span<Word> row = to;
  carry(words_between(row, word::sum, word::squares));
  carry(words_between(row, word::squares, word::classes));
  for (int level = 0; level < rules_.levels; ++level) carry(row.subspan(word::area(level), 2));
  for (int k = rules_.sines(); k < rules_.row_words(); k += 2) carry(row.subspan(k, 2));
}

// A minimum or a maximum is none the worse for being met twice.
Totals::Row Totals::own_row() const {
  Row row = whole_;
  for (int k = word::sum; k < rules_.row_words(); ++k) row[k] -= elsewhere_[k];
  return row;
}

void Totals::add_histogram(std::span<const Word> bins) {
  std::transform(bins.begin(), bins.end(), histogram_.begin(), histogram_.begin(), std::plus());
}

void Totals::add(Tally& tally) {
  const std::scoped_lock lock(mutex_);
  add_row(whole_, tally.row(0));
  add_row(elsewhere_, tally.row(1));
  Index row = Tally::first_zone;
  for (const ZoneId zone : tally.zones()) add_row(by_zone_[zone], tally.row(row++));
  add_histogram(tally.histogram());
}

void Totals::add(const Totals& other) {
  const std::scoped_lock lock(mutex_);
  add_row(whole_, other.own_row());
  for (const auto& [zone, row] : other.by_zone_) add_row(by_zone_[zone], row);
  add_histogram(other.histogram_);
}

std::vector<Word> Totals::to_words() const {
  std::vector<Word> words = own_row();
  words.insert(words.end(), histogram_.begin(), histogram_.end());
  for (const auto& [zone, row] : by_zone_) {
    words.push_back(zone);
    words.insert(words.end(), row.begin(), row.end());
  }
  return words;
}

void Totals::add(std::span<const Word> words) {
  const std::size_t row = rules_.row_words();
  const std::size_t head = row + histogram_.size();
  if (words.size() < head || (words.size() - head) % (row + 1) != 0) {
    throw UsageError("These totals are from a job with other settings.");
  }
  const std::scoped_lock lock(mutex_);
  add_row(whole_, words.first(row));
  add_histogram(words.subspan(row, histogram_.size()));
  for (std::size_t at = head; at < words.size(); at += row + 1) {
    add_row(by_zone_[static_cast<ZoneId>(words[at])], words.subspan(at + 1, row));
  }
}

// In cells of the raster's centre.
double Totals::area_at_or_above(const Row& row, int level) const {
  if (level == rules_.levels) return 0;
  if (rules_.area_scale == 0) return static_cast<double>(row[word::cells(level)]);
  return static_cast<double>(value_of(std::span(row).subspan(word::area(level), 2)) / usual_area);
}

Statistics Totals::plain_statistics_of(const Row& row) const {
  Statistics result{.count = static_cast<std::int64_t>(row[word::cells(0)])};
  if (result.count == 0) return result;
  const auto mean_of = [&](int begin, int end) {
    return value_of(words_between(std::span(row), begin, end)) / result.count;
  };
  const long double mean = mean_of(word::sum, word::squares);
  const long double variance = mean_of(word::squares, word::classes) - mean * mean;
  result.min = unordered(~row[word::lowest]);
  result.max = unordered(row[word::highest]);
  // Rounding to steps must not put the mean of like values outside them.
  result.mean =
      std::clamp(static_cast<double>(mean / rules_.steps_per_unit), result.min, result.max);
  result.stddev =
      result.min == result.max
          ? 0
          : static_cast<double>(std::sqrt(std::max(variance, 0.0L))) / rules_.steps_per_unit;
  return result;
}

Statistics Totals::statistics_of(const Row& row) const {
  Statistics result = plain_statistics_of(row);
  // Within a degree, the two kinds agree, and the plain one has more digits.
  if (!rules_.is_direction || !(result.max - result.min > 1)) return result;
  const auto mean_at = [&](int first) {
    return static_cast<double>(value_of(std::span(row).subspan(first, 2)) / result.count) /
           sine_steps;
  };
  const double sine = mean_at(rules_.sines());
  const double cosine = mean_at(rules_.cosines());
  const double mean = std::atan2(sine, cosine) * degrees_per_radian;
  result.mean = mean < -1e-4 ? mean + 360 : std::max(mean, 0.0);
  result.stddev =
      std::sqrt(std::max(0.0, -2 * std::log(std::hypot(sine, cosine)))) * degrees_per_radian;
  return result;
}

std::vector<SlopeClass> Totals::classes_of(const Row& row) const {
  std::vector<SlopeClass> classes;
  for (int level = 0; !breaks_.empty() && level < rules_.levels; ++level) {
    const bool last = level + 1 == rules_.levels;
    const Word above = last ? 0 : row[word::cells(level + 1)];
    classes.push_back({.from = level > 0          ? breaks_[level - 1]
                               : rules_.is_signed ? -INFINITY
                                                  : 0,
                       .to = last ? INFINITY : breaks_[level],
                       .cells = static_cast<std::int64_t>(row[word::cells(level)] - above),
                       .area_m2 = cell_area_ * (area_at_or_above(row, level) -
                                                area_at_or_above(row, level + 1))});
  }
  return classes;
}

std::vector<ZoneReport> Totals::zones(const Zones& zones) const {
  std::vector<ZoneId> met;
  met.reserve(by_zone_.size());
  for (const auto& [zone, row] : by_zone_) met.push_back(zone);
  const Row nothing(rules_.row_words());
  std::vector<ZoneReport> reports;
  for (ZoneName& name : zones.list(std::move(met))) {
    const auto found = by_zone_.find(name.id);
    const Row& row = found != by_zone_.end() ? found->second : nothing;
    reports.push_back({std::move(name.text), name.is_number, statistics_of(row),
                       cell_area_ * area_at_or_above(row, 0), classes_of(row)});
  }
  return reports;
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

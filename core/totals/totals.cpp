#include "core/totals/totals.hpp"

#include "clino/errors.hpp"

namespace clino {
namespace {

void carry(std::span<Word> words) {
  for (std::size_t k = 0; k + 1 < words.size(); ++k) {
    words[k + 1] += static_cast<Word>(static_cast<long long>(words[k]) >> 32);
    words[k] &= 0xFFFFFFFFU;
  }
}

template <class T>
std::span<T> words_between(std::span<T> row, int begin, int end) {
  return row.subspan(begin, end - begin);
}

}  // namespace

TallyRules tally_rules_for(const Product& product, const Stencil& stencil, bool with_histogram) {
  const ValueRange range = product.range(stencil);
  TallyRules rules{.steps_per_unit = usual_steps / range.usual_limit,
                   .bins_per_bar = range.bins_per_bar,
                   .has_tail = range.histogram_limit < range.usual_limit,
                   .is_signed = product.value_kind == ValueKind::deviation,
                   .is_direction = product.value_kind == ValueKind::direction};
  if (with_histogram) {
    rules.bins_per_unit =
        static_cast<float>(histogram_bins - rules.zero_bin()) / range.histogram_limit;
  }
  return rules;
}

float first_at_or_above(double bound) {
  const auto nearest = static_cast<float>(bound);
  return nearest < bound ? std::nextafter(nearest, INFINITY) : nearest;
}

void set_breaks(TallyRules& rules, std::span<const double> breaks) {
  rules.levels = 1;
  for (const double value : breaks) rules.thresholds[rules.levels++] = first_at_or_above(value);
}

Totals::Totals(const TallyRules& rules, std::vector<double> breaks, double cell_area)
    : rules_(rules),
      breaks_(std::move(breaks)),
      cell_area_(cell_area),
      histogram_(rules.histogram_words()) {
  set_breaks(rules_, breaks_);
  whole_.row.resize(rules_.row_words());
  shared_row_.resize(rules_.row_words());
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
  for (int k = rules_.sines(); k < rules_.area_sum(); k += 3) carry(row.subspan(k, 3));
  if (!rules_.by_area()) return;
  carry(words_between(row, rules_.area_sum(), rules_.area_squares()));
  carry(words_between(row, rules_.area_squares(), rules_.row_words()));
}

void Totals::merge_unshared_extremes(std::span<const Word> row) {
  for (const int k : {word::lowest, word::highest})
    unshared_extremes_.at(k) = std::max(unshared_extremes_.at(k), row[k]);
}

void Totals::add_to_whole(std::span<const Word> row) {
  add_row(whole_.row, row);
  merge_unshared_extremes(row);
}

Totals::Row Totals::unshared_row() const {
  Row row = whole_.row;
  std::ranges::copy(unshared_extremes_, row.begin());
  for (int k = word::sum; k < rules_.row_words(); ++k) row[k] -= shared_row_[k];
  return row;
}

void Totals::add_histogram(std::span<const Word> bins) {
  std::transform(bins.begin(), bins.end(), histogram_.begin(), histogram_.begin(), std::plus());
}

void Totals::set_percentiles(std::vector<double> percents, float step) {
  percents_ = std::move(percents);
  rules_.percentile_step = percents_.empty() ? 0 : step;
}

void Totals::add(Tally& tally) {
  const std::scoped_lock lock(mutex_);
  const auto add_to = [&](Entry& entry, Index row) {
    add_row(entry.row, tally.row(row));
    if (!tally.weighted().empty()) entry.weighted.add(tally.weighted()[row]);
  };
  add_to(whole_, 0);
  add_row(shared_row_, tally.row(1));
  // Tiles of one grid have the same results where they overlap, so it does no harm to count the
  // shared cells' extremes twice.
  merge_unshared_extremes(tally.row(tally.has_another_grids_cells() ? 1 : 0));
  Index row = Tally::first_zone;
  for (const ZoneId zone : tally.zones()) add_to(by_zone_[zone], row++);
  add_histogram(tally.histogram());
}

void Totals::add(const Totals& other) {
  const std::scoped_lock lock(mutex_);
  add_to_whole(other.unshared_row());
  whole_.weighted.add(other.whole_.weighted);
  for (const auto& [zone, theirs] : other.by_zone_) {
    Entry& ours = by_zone_[zone];
    add_row(ours.row, theirs.row);
    ours.weighted.add(theirs.weighted);
  }
  add_histogram(other.histogram_);
  for (std::size_t k = 0; k < measures.size(); ++k)
    measures[k].second->add(*other.measures[k].second);
}

std::vector<Word> Totals::to_words() const {
  std::vector<Word> words = unshared_row();
  const auto append = [&](const std::vector<Word>& more) {
    words.insert(words.end(), more.begin(), more.end());
  };
  append(histogram_);
  whole_.weighted.append_to(words);
  words.push_back(by_zone_.size());
  for (const auto& [zone, entry] : by_zone_) {
    words.push_back(zone);
    append(entry.row);
    entry.weighted.append_to(words);
  }
  for (const auto& [product, totals] : measures) append(totals->to_words());
  return words;
}

void Totals::take_from(std::span<const Word>& words) {
  const std::scoped_lock lock(mutex_);
  add_to_whole(take_words(words, rules_.row_words()));
  add_histogram(take_words(words, histogram_.size()));
  if (words.empty()) return;
  whole_.weighted.add(WeightedTotals::taken_from(words));
  for (Word zones = take_words(words, 1)[0]; zones > 0; --zones) {
    Entry& entry = by_zone_[static_cast<ZoneId>(take_words(words, 1)[0])];
    add_row(entry.row, take_words(words, rules_.row_words()));
    entry.weighted.add(WeightedTotals::taken_from(words));
  }
  for (const auto& [product, totals] : measures) totals->take_from(words);
}

void Totals::add(std::span<const Word> words) {
  take_from(words);
  if (!words.empty()) throw UsageError("These totals are from a job with other settings.");
}

std::vector<ZoneName> Totals::names_of(const Zones& zones) const {
  std::vector<ZoneId> met;
  met.reserve(by_zone_.size());
  for (const auto& [zone, entry] : by_zone_) met.push_back(zone);
  return zones.list(std::move(met));
}

}  // namespace clino

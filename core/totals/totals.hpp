#pragma once

#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include <memory>
#include "clino/report.hpp"
#include "core/product.hpp"
#include "core/totals/zones.hpp"

namespace clino {

// The tallies of a job's windows added up, from any thread and in any order.
class Totals {
 public:
  // `cell_area` is in square metres, of the cell at the raster's centre.
  Totals(const TallyRules& rules, std::vector<double> breaks, double cell_area);

  [[nodiscard]] const TallyRules& rules() const { return rules_; }

  // Each zone, and the whole, is to have these. `step` is their resolution.
  void set_percentiles(std::vector<double> percents, float step);
  void hide_class(int number) { rules_.hidden[number / 64] |= Word{1} << number % 64; }

  void add(Tally& tally);

  // These leave out the cells that are counted elsewhere, and take in the measures.
  void add(const Totals& other);

  // As plain numbers, to be added to other totals with the same rules. The whole's row comes
  // first, and may be added alone.
  [[nodiscard]] std::vector<Word> to_words() const;
  void add(std::span<const Word> words);

  // The mean and the deviation of directions are circular, but not in plain_statistics().
  [[nodiscard]] Statistics statistics() const { return statistics_of(whole_); }
  [[nodiscard]] Statistics plain_statistics() const { return plain_statistics_of(whole_); }
  [[nodiscard]] std::vector<SlopeClass> classes() const { return classes_of(whole_); }
  [[nodiscard]] std::vector<Percentile> percentiles() const { return percentiles_of(whole_); }
  [[nodiscard]] double area() const { return cell_area_ * area_at_or_above(whole_, 0); }
  [[nodiscard]] Distribution distribution() const;

  [[nodiscard]] std::vector<ZoneName> names_of(const Zones& zones) const;
  [[nodiscard]] ZoneReport report_on(const ZoneName& zone) const;  // without its measures
  [[nodiscard]] bool has_met(ZoneId zone) const { return by_zone_.contains(zone); }

  // Of other products in the same windows.
  std::vector<std::pair<const Product*, std::unique_ptr<Totals>>> measures;

 private:
  using Row = std::vector<Word>;

  struct Entry {
    Row row;
    Details details;
  };

  void add_row(Row& to, std::span<const Word> from) const;
  [[nodiscard]] Row own_row() const;
  void add_histogram(std::span<const Word> bins);
  void take_from(std::span<const Word>& words);

  // In readings.cpp.
  [[nodiscard]] double area_at_or_above(const Entry& entry, int level) const;
  [[nodiscard]] Statistics plain_statistics_of(const Entry& entry) const;
  [[nodiscard]] Statistics statistics_of(const Entry& entry) const;
  [[nodiscard]] std::vector<SlopeClass> classes_of(const Entry& entry,
                                                   bool with_lengths = false) const;
  [[nodiscard]] std::vector<Percentile> percentiles_of(const Entry& entry) const;

  TallyRules rules_;
  std::vector<double> breaks_;
  std::vector<double> percents_;
  double cell_area_;
  std::mutex mutex_;
  Entry whole_;
  Row elsewhere_;
  std::unordered_map<ZoneId, Entry> by_zone_;
  std::vector<Word> histogram_;
};

// How a product's values are totalled, from its range and its signs.
TallyRules tally_rules_for(const Product& product, const Stencil& stencil, bool with_histogram);

// A Float32 is at or above this exactly when it is at or above the bound.
float first_at_or_above(double bound);

void set_breaks(TallyRules& rules, std::span<const double> breaks);

}  // namespace clino

#pragma once

#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "clino/report.hpp"
#include "core/product.hpp"
#include "core/totals/tally.hpp"
#include "core/totals/zones.hpp"

namespace clino {

// The tallies of a job's windows added up, from any thread and in any order.
class Totals {
 public:
  // `cell_area` is in square metres, of the cell at the raster's centre.
  Totals(const TallyRules& rules, std::vector<double> breaks, double cell_area);

  [[nodiscard]] const TallyRules& rules() const { return rules_; }

  void add(Tally& tally);

  // These leave out the cells that are counted elsewhere.
  void add(const Totals& other);

  // As plain numbers, to be added to other totals with the same rules.
  [[nodiscard]] std::vector<Word> to_words() const;
  void add(std::span<const Word> words);

  // The mean and the deviation of directions are circular, but not in plain_statistics().
  [[nodiscard]] Statistics statistics() const { return statistics_of(whole_); }
  [[nodiscard]] Statistics plain_statistics() const { return plain_statistics_of(whole_); }
  [[nodiscard]] std::vector<SlopeClass> classes() const { return classes_of(whole_); }
  [[nodiscard]] double area() const { return cell_area_ * area_at_or_above(whole_, 0); }
  [[nodiscard]] std::vector<ZoneReport> zones(const Zones& zones) const;
  [[nodiscard]] Distribution distribution() const;

 private:
  using Row = std::vector<Word>;

  void add_row(Row& to, std::span<const Word> from) const;
  [[nodiscard]] Row own_row() const;
  void add_histogram(std::span<const Word> bins);
  [[nodiscard]] double area_at_or_above(const Row& row, int level) const;
  [[nodiscard]] Statistics plain_statistics_of(const Row& row) const;
  [[nodiscard]] Statistics statistics_of(const Row& row) const;
  [[nodiscard]] std::vector<SlopeClass> classes_of(const Row& row) const;

  TallyRules rules_;
  std::vector<double> breaks_;
  double cell_area_;
  std::mutex mutex_;
  Row whole_;
  Row elsewhere_;
  std::unordered_map<ZoneId, Row> by_zone_;
  std::vector<Word> histogram_;
};

// How a product's values are totalled, from its range and its signs.
TallyRules tally_rules_for(const Product& product, const Stencil& stencil, bool with_histogram);

// Sets the thresholds so that a Float32 is at or above one exactly when it is at or above the
// break.
void set_breaks(TallyRules& rules, std::span<const double> breaks);

}  // namespace clino

#pragma once

#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include <array>
#include <memory>
#include "clino/report.hpp"
#include "core/product.hpp"
#include "core/totals/distribution.hpp"
#include "core/totals/zones.hpp"

namespace clino {

// The tallies of a job's windows added up, from any thread and in any order.
class Totals {
 public:
  // `cell_area` is in square metres. It is the area of every cell, or AreaSteps::unit if the cells
  // differ in area.
  Totals(const TallyRules& rules, std::vector<double> breaks, double cell_area);

  [[nodiscard]] const TallyRules& rules() const { return rules_; }

  // Requests these percentiles for each zone and for the whole raster. `step` is their resolution.
  void set_percentiles(std::vector<double> percents, float step);

  void add(Tally& tally);

  // Adds another pass's totals, and its `measures`, without the cells that are counted elsewhere.
  void add(const Totals& other);

  // to_words() serialises the totals, without the cells that are counted elsewhere. add() merges
  // such words into totals that have the same rules, and throws UsageError if their number does not
  // match. The whole raster's row and histogram come first, and may be added alone.
  [[nodiscard]] std::vector<Word> to_words() const;
  void add(std::span<const Word> words);

  // statistics() weights cells by their areas, and uses circular statistics for directions.
  // plain_statistics() does neither.
  [[nodiscard]] Statistics statistics() const { return statistics_of(whole_); }
  [[nodiscard]] Statistics plain_statistics() const { return linear_statistics_of(whole_, false); }
  [[nodiscard]] std::vector<SlopeClass> classes() const { return classes_of(whole_); }
  [[nodiscard]] std::vector<Percentile> percentiles() const { return percentiles_of(whole_); }
  [[nodiscard]] double area() const { return cell_area_ * area_at_or_above(whole_, 0); }
  [[nodiscard]] Distribution distribution() const {
    return distribution_of(histogram_, rules_, statistics());
  }

  [[nodiscard]] std::vector<ZoneName> names_of(const Zones& zones) const;
  [[nodiscard]] ZoneReport report_on(const ZoneName& zone) const;  // without its measures
  [[nodiscard]] bool has_met(ZoneId zone) const { return by_zone_.contains(zone); }

  // The totals of other products over the same windows, for --measure.
  std::vector<std::pair<const Product*, std::unique_ptr<Totals>>> measures;

 private:
  using Row = std::vector<Word>;

  struct Entry {
    Row row;
    WeightedTotals weighted;
  };

  void add_row(Row& to, std::span<const Word> from) const;
  void merge_unshared_extremes(std::span<const Word> row);
  void add_to_whole(std::span<const Word> row);
  [[nodiscard]] Row unshared_row() const;
  void add_histogram(std::span<const Word> bins);
  void take_from(std::span<const Word>& words);

  // In readings.cpp.
  [[nodiscard]] double area_at_or_above(const Entry& entry, int level) const;
  [[nodiscard]] Statistics linear_statistics_of(const Entry& entry, bool by_area) const;
  [[nodiscard]] Statistics statistics_of(const Entry& entry) const;
  [[nodiscard]] std::vector<SlopeClass> classes_of(const Entry& entry, int dimension = 2) const;
  [[nodiscard]] std::vector<Percentile> percentiles_of(const Entry& entry) const;

  TallyRules rules_;
  std::vector<double> breaks_;
  std::vector<double> percents_;
  double cell_area_;
  std::mutex mutex_;
  Entry whole_;
  Row shared_row_;
  std::array<Word, word::sum> unshared_extremes_{};  // of the cells that are not counted elsewhere
  std::unordered_map<ZoneId, Entry> by_zone_;
  std::vector<Word> histogram_;
};

// Returns the rules for totalling a product, from its range and its kind of value.
TallyRules tally_rules_for(const Product& product, const Stencil& stencil, bool with_histogram);

// Returns the smallest Float32 at or above `bound`. Comparing a Float32 with the result by >= is
// the same as comparing it with `bound`.
float first_at_or_above(double bound);

void set_breaks(TallyRules& rules, std::span<const double> breaks);

}  // namespace clino

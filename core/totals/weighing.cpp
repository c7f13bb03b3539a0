#include "core/totals/weighing.hpp"

namespace clino {
namespace {

// A step on the ground is the metric's inverse, transposed, times a step on the grid.
Index weight_of(const Share& share, const Ground& ground) {
  if (share.kind != Share::Kind::line) return static_cast<Index>(share.amount * unit_weight);
  const auto [a, b, c, d] = ground.metric.at(share.x, share.y);
  const double metres =
      std::hypot(d * share.amount - c * share.down, a * share.down - b * share.amount) *
      std::abs(ground.metres_per_step / (double{a} * d - double{b} * c));
  return metres < 1e8 ? std::llround(metres * unit_weight) : 0;  // a pole's cells have no width
}

class Weigher {
 public:
  Weigher(const TallyRules& rules, View<const float> cells, float nodata, const MetricView& metric)
      : rules_(rules), cells_(cells), nodata_(nodata), metric_(metric) {
    if (rules.percentile_step > 0)
      gatherer_ = &SparseHistogram::Gatherer::started(rules.percentile_step);
  }

  WeightedTotals of_whole(std::span<const Span> counted_elsewhere) {
    if (gatherer_ == nullptr) return {};
    for (Index y = 0; y < cells_.height; ++y) gather(0, y, cells_.width, 1);
    for (const Span& span : counted_elsewhere) gather(span.x, span.y, span.length, -1);
    return {{}, gatherer_->take()};
  }

  WeightedTotals of_zone(std::span<const Span> spans, std::span<const WeightedCell> weighted) {
    WeightedTotals totals;
    if (!weighted.empty()) totals.sums.resize(sum::cells(rules_.levels));
    const auto add = [&](int place, Int128 amount) { totals.add(place, amount); };
    for (const WeightedCell& cell : weighted) {
      const float value = value_at(cell.x, cell.y);
      if (std::isnan(value) || cell.weight == 0) continue;
      if (!add_weighted(add, value, cell, rules_)) refuse_huge_values();
      if (gatherer_ != nullptr)
        gatherer_->add({&value, 1}, SparseHistogram::weight_of(cell, rules_));
    }
    if (gatherer_ == nullptr) return totals;
    for (const Span& span : spans) gather(span.x, span.y, span.length, 1);
    totals.histogram = gatherer_->take();
    return totals;
  }

 private:
  [[nodiscard]] float value_at(Index x, Index y) const {
    return counted_value(cells_.at(x, y), nodata_, rules_);
  }

  // A `sign` of -1 takes the cells out again.
  void gather(Index x, Index y, Index length, int sign) {
    const Index alike = rules_.by_area() && metric_.patches != nullptr ? 1 : length;
    for (Index k = x; k < x + length; k += alike)
      gather_equal_weights(
          k, y, alike, static_cast<Word>(sign) * rules_.weight_of(area_at(k, y, metric_, rules_)));
  }

  void gather_equal_weights(Index x, Index y, Index length, Word weight) {
    if (std::isnan(nodata_) && !rules_.rounds())
      return gatherer_->add({&cells_.at(x, y), static_cast<std::size_t>(length)}, weight);
    values_.resize(length);
    for (Index k = 0; k < length; ++k) values_[k] = value_at(x + k, y);
    gatherer_->add(values_, weight);
  }

  const TallyRules& rules_;
  View<const float> cells_;
  float nodata_;
  const MetricView& metric_;
  SparseHistogram::Gatherer* gatherer_ = nullptr;
  std::vector<float> values_;
};

}  // namespace

void weigh(std::span<const Share> shares, const TallyRules& rules, const Ground& ground,
           std::vector<WeightedCell>& cells) {
  // A part of a cell is weighted by its area. Lines are weighted by length and points by number,
  // and both are credited with the whole area of each cell that they touch.
  const auto append = [&](const Share& share, Index weight) {
    const bool is_part = share.kind == Share::Kind::part;
    const Word area = area_at(share.x, share.y, ground.metric, rules) *
                      static_cast<Word>(is_part ? weight : static_cast<Index>(unit_weight));
    if (is_part)
      weight = std::max<Index>(static_cast<Index>(area / static_cast<Word>(usual_area)), 1);
    cells.push_back({share.x, share.y, share.row, weight, area});
  };
  if (shares.empty() || shares.front().kind == Share::Kind::part) {
    for (const Share& share : shares) append(share, weight_of(share, ground));
    return;
  }
  std::vector<Share> by_cell(shares.begin(), shares.end());
  const auto cell_of = [](const Share& share) { return std::pair(share.y, share.x); };
  std::ranges::sort(by_cell, {}, cell_of);
  Index weight = 0;
  for (std::size_t k = 0; k < by_cell.size(); ++k) {
    weight += weight_of(by_cell[k], ground);
    if (k + 1 == by_cell.size() || cell_of(by_cell[k + 1]) != cell_of(by_cell[k]))
      append(by_cell[k], std::exchange(weight, 0));
  }
}

void gather_weighted_totals(Tally& tally, View<const float> cells, float nodata,
                            const Ground& ground) {
  if (!tally.needs_weighted_totals()) return;
  Weigher weigher(tally.rules(), cells, nodata, ground.metric);
  std::span<const Span> spans = tally.spans();
  std::span<const Share> shares = tally.shares();
  std::vector<WeightedTotals>& all = tally.weighted();
  all.resize(tally.row_count());
  all.front() = weigher.of_whole(take_row(spans, 1));
  std::vector<WeightedCell> weighted;
  for (int row = Tally::first_zone; row < std::ssize(all); ++row) {
    weighted.clear();
    weigh(take_row(shares, row), tally.rules(), ground, weighted);
    all[row] = weigher.of_zone(take_row(spans, row), weighted);
  }
}

void leave_out_shared_cells(Tally& tally, View<const float> cells, float nodata,
                            const MetricView& metric) {
  const TallyRules& rules = tally.rules();
  const std::span<Word> histogram = tally.histogram();
  Word& lowest = tally.row(1)[word::lowest] = 0;
  Word& highest = tally.row(1)[word::highest] = 0;
  for (Index k = 0; k < cells.size().cells(); ++k) {
    const auto [y, x] = std::div(k, cells.width);
    const float value = counted_value(cells.at(x, y), nodata, rules);
    if (std::isnan(value)) continue;
    if (!tally.is_shared(x, y)) {
      lowest = std::max<Word>(lowest, ~ordered(value));
      highest = std::max<Word>(highest, ordered(value));
    } else if (!histogram.empty()) {
      --histogram[bin_of(value, rules)];
      if (rules.by_area())
        histogram[rules.bins() + bin_of(value, rules)] -=
            rules.weight_of(area_at(x, y, metric, rules));
    }
  }
}

void add_zone_areas(Tally& tally, const MetricView& metric) {
  std::vector<WeightedTotals>& all = tally.weighted();
  all.resize(tally.row_count());
  for (const Span& span : tally.spans()) {
    if (span.row < Tally::first_zone) continue;
    const Index alike = metric.patches == nullptr ? span.length : 1;
    Word area = 0;
    for (Index k = 0; k < span.length; k += alike)
      area += alike * area_at(span.x + k, span.y, metric, tally.rules());
    WeightedTotals& weighted = all[span.row];
    if (weighted.sums.empty()) weighted.sums.resize(sum::levels);
    weighted.add(sum::zone_area, area);
  }
}

}  // namespace clino

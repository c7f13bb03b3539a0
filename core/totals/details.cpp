#include "core/totals/details.hpp"

#include <utility>
#include "clino/errors.hpp"

namespace clino {
namespace {

[[noreturn]] void refuse_huge_values() {
  throw InputError(
      "The values are too large to be weighted; if the DEM has voids that it does not declare, "
      "give "
      "--src-nodata.");
}

void add_checked(Int128& total, Int128 amount) {
  if (__builtin_add_overflow(total, amount, &total)) refuse_huge_values();
}

// The items from the front that are of that row.
template <class Item>
std::span<const Item> take_row(std::span<const Item>& items, int row) {
  const auto count =
      std::ranges::find_if(items, [&](const Item& one) { return one.row != row; }) - items.begin();
  return std::exchange(items, items.subspan(count)).first(count);
}

class Detailer {
 public:
  Detailer(const TallyRules& rules, const Counted& window) : rules_(rules), window_(window) {
    if (rules.percentile_step == 0 || window.cells.data == nullptr) return;
    thread_local Spread::Gatherer gatherer;  // its slots take a while to clear
    gatherer_ = &gatherer;
    gatherer.start(rules.percentile_step);
  }

  Details of_whole(std::span<const Span> counted_elsewhere) {
    if (gatherer_ == nullptr) return {};
    for (Index y = 0; y < window_.cells.height; ++y)
      gather(0, y, window_.cells.width, Spread::whole_cell);
    for (const Span& span : counted_elsewhere)
      gather(span.x, span.y, span.length, 0 - Spread::whole_cell);
    return {{}, gatherer_->take()};
  }

  Details of_zone(std::span<const Span> spans, std::span<const Share> shares) {
    Details details;
    if (window_.with_own_areas) {
      details.sums.resize(sum::levels);
      for (const Span& span : spans) details.sums[sum::own_area] += area_under(span);
    }
    if (window_.cells.data == nullptr) return details;
    if (!shares.empty()) {
      details.sums.resize(sum::cells(rules_.levels));
      add_shares(shares, details.sums);
    }
    if (gatherer_ == nullptr) return details;
    for (const Span& span : spans) gather(span.x, span.y, span.length, Spread::whole_cell);
    details.spread = gatherer_->take();
    return details;
  }

 private:
  [[nodiscard]] float value_at(Index x, Index y) const {
    const float cell = window_.cells.at(x, y);
    return cell == window_.nodata     ? NAN
           : rules_.rounding_step > 0 ? rounded_to(cell, rules_.rounding_step)
                                      : cell;
  }

  void gather(Index x, Index y, Index length, Word weight) {
    if (std::isnan(window_.nodata) && rules_.rounding_step == 0)
      return gatherer_->add({&window_.cells.at(x, y), static_cast<std::size_t>(length)}, weight);
    values_.resize(length);
    for (Index k = 0; k < length; ++k) values_[k] = value_at(x + k, y);
    gatherer_->add(values_, weight);
  }

  [[nodiscard]] Index area_at(Index x, Index y) const {
    return rules_.area_scale == 0 ? static_cast<Index>(usual_area)
                                  : area_of(window_.metric.at(x, y), rules_.area_scale);
  }

  [[nodiscard]] Index area_under(const Span& span) const {
    if (window_.metric.patches == nullptr) return span.length * area_at(span.x, span.y);
    Index area = 0;
    for (Index k = 0; k < span.length; ++k) area += area_at(span.x + k, span.y);
    return area;
  }

  // A step on the ground is the metric's inverse, transposed, times a step on the grid.
  [[nodiscard]] Index weight_of(const Share& share) const {
    if (share.kind != Share::Kind::line) return static_cast<Index>(share.amount * unit_weight);
    const auto [a, b, c, d] = window_.metric.at(share.x, share.y);
    const double metres =
        std::hypot(d * share.amount - c * share.down, a * share.down - b * share.amount) *
        std::abs(window_.metres_per_step / (double{a} * d - double{b} * c));
    return metres < 1e8 ? std::llround(metres * unit_weight) : 0;  // a pole's cells have no width
  }

  void add_shares(std::span<const Share> shares, std::vector<Int128>& sums) {
    if (shares.front().kind == Share::Kind::part) {
      for (const Share& share : shares) add_cell(share, weight_of(share), sums);
      return;
    }
    std::vector<Share> by_cell(shares.begin(), shares.end());
    const auto cell_of = [](const Share& share) { return std::pair(share.y, share.x); };
    std::ranges::sort(by_cell, {}, cell_of);
    Index weight = 0;
    for (std::size_t k = 0; k < by_cell.size(); ++k) {
      weight += weight_of(by_cell[k]);
      if (k + 1 == by_cell.size() || cell_of(by_cell[k + 1]) != cell_of(by_cell[k]))
        add_cell(by_cell[k], std::exchange(weight, 0), sums);
    }
  }

  void add_cell(const Share& share, Index weight, std::vector<Int128>& sums) {
    const float value = value_at(share.x, share.y);
    if (std::isnan(value) || weight == 0) return;
    const float scaled = value * rules_.steps_per_unit;
    if (!(std::abs(scaled) < 0x1p40F)) refuse_huge_values();
    const auto steps = static_cast<Index>(rounded_to(scaled, 1));
    const Int128 weighted = Int128{steps} * weight;
    Int128 square = 0;
    if (__builtin_mul_overflow(weighted, steps, &square)) refuse_huge_values();
    sums[sum::lowest] = std::max<Int128>(sums[sum::lowest], ~ordered(value));
    sums[sum::highest] = std::max<Int128>(sums[sum::highest], ordered(value));
    sums[sum::values] += weighted;
    add_checked(sums[sum::squares], square);
    if (rules_.is_direction) {
      const auto [sine, cosine] = direction_in_steps(value);
      sums[sum::sines] += Int128{sine} * weight;
      sums[sum::cosines] += Int128{cosine} * weight;
    }
    // Lines and points have the whole area of the cells that they meet.
    const Int128 area =
        Int128{area_at(share.x, share.y)} *
        (share.kind == Share::Kind::part ? weight : static_cast<Index>(unit_weight));
    for (int level = 0; level < rules_.levels && value >= rules_.thresholds[level]; ++level) {
      ++sums[sum::cells(level)];
      sums[sum::weight(level)] += weight;
      sums[sum::area(level)] += area;
    }
    constexpr auto coarser = static_cast<Index>(unit_weight / Spread::whole_cell);
    if (gatherer_ != nullptr)
      gatherer_->add({&value, 1}, std::max<Index>((weight + coarser / 2) / coarser, 1));
  }

  const TallyRules& rules_;
  const Counted& window_;
  Spread::Gatherer* gatherer_ = nullptr;
  std::vector<float> values_;
};

}  // namespace

void Details::add(const Details& other) {
  sums.resize(std::max(sums.size(), other.sums.size()));
  for (std::size_t k = 0; k < other.sums.size(); ++k)
    k < sum::values ? void(sums[k] = std::max(sums[k], other.sums[k]))
                    : add_checked(sums[k], other.sums[k]);
  spread.add(other.spread);
}

void Details::append_to(std::vector<Word>& words) const {
  const std::vector<Spread::Bin> bins = spread.bins();
  words.insert(words.end(), {sums.size(), bins.size()});
  for (const Int128 one : sums)
    words.insert(words.end(), {static_cast<Word>(one), static_cast<Word>(one >> 64)});
  for (const auto [number, weight] : bins)
    words.insert(words.end(), {static_cast<Word>(number), weight});
}

Details Details::taken_from(std::span<const Word>& words) {
  const std::span<const Word> counts = take_words(words, 2);
  Details details;
  for (Word k = 0; k < counts[0]; ++k) {
    const std::span<const Word> halves = take_words(words, 2);
    details.sums.push_back(Int128{static_cast<Index>(halves[1])} << 64 | halves[0]);
  }
  std::vector<Spread::Bin> bins;
  for (Word k = 0; k < counts[1]; ++k) {
    const std::span<const Word> bin = take_words(words, 2);
    bins.push_back({static_cast<Index>(bin[0]), bin[1]});
  }
  details.spread = Spread(bins);
  return details;
}

std::span<const Word> take_words(std::span<const Word>& words, std::size_t count) {
  if (words.size() < count) throw UsageError("These totals are from a job with other settings.");
  return std::exchange(words, words.subspan(count)).first(count);
}

std::vector<Details> details_of(const Tally& tally, const Counted& window) {
  if (!tally.needs_cells() && !window.with_own_areas) return {};
  Detailer detailer(tally.rules(), window);
  std::span<const Span> spans = tally.spans();
  std::span<const Share> shares = tally.shares();
  std::vector<Details> all(Tally::first_zone + tally.zones().size());
  all.front() = detailer.of_whole(take_row(spans, 1));
  for (int row = Tally::first_zone; row < std::ssize(all); ++row)
    all[row] = detailer.of_zone(take_row(spans, row), take_row(shares, row));
  return all;
}

}  // namespace clino

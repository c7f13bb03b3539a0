#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "core/totals/shared_ground.hpp"
#include "core/totals/weighted_totals.hpp"

namespace clino {

using ZoneId = std::int64_t;

// Cells side by side in a window, all of one zone.
struct Span {
  std::int32_t x;
  std::int32_t y;
  std::int32_t length;
  std::int32_t row;  // of the tally
};

// A cell that counts for its zone by a weight.
struct Share {
  enum class Kind : std::int32_t { part, line, point };

  std::int32_t x;
  std::int32_t y;
  Kind kind;
  std::int32_t row = 0;
  double amount = 1;  // the part of the cell that is covered; or how far a line goes across it,
  double down = 0;    // and down, in cells
};

// One window's totals for one product: row 0 for all of it, row 1 for the cells that another pass
// of the job counts too, a row for each zone that it meets, and then the histogram.
//
// Zones claim their rows here, on one thread and before any counting. A device sees only rows that
// exist, so none of its threads can read a claim that another has yet to publish.
class Tally {
 public:
  static constexpr Index longest_span = 128;  // what a warp takes at once

  explicit Tally(const TallyRules& rules) : rules_(rules) {}

  static constexpr int first_zone = 2;

  // Starts on a window. Cells that are shared are left out of its zones.
  void start(const Rect& window, SharedGround shared);
  // Gives the zone the cells [begin, end) of the window's row y. A zone that `takes_parts` gets no
  // split cell by this, for it is to call cover_part().
  void cover(ZoneId zone, Index y, Index begin, Index end, bool takes_parts = false);
  // Several lines or points of one zone may share a cell. This too leaves out the split cells.
  void cover(ZoneId zone, Share share);
  // For what a zone has of the own parts of one of split_cells().
  void cover_part(ZoneId zone, Share share);
  [[nodiscard]] const std::vector<SplitCell>& split_cells() const { return split_; }
  // Whether row 0 has cells that another grid counts, and so needs leave_out_shared_cells().
  [[nodiscard]] bool has_another_grids_cells() const {
    return with_another_grid_ && !spans_.empty() && spans_.front().row == 1;
  }
  [[nodiscard]] bool is_shared(Index x, Index y) const {
    return (sharing_[y * width_ + x] & centre_is_shared) != 0;
  }
  // Instead of any of those, for another product of the same window.
  void cover_as(const Tally& other);

  // For the calls of cover() that follow, until the next window.
  void count_columns_from(Index x) { first_column_ = x; }

  // Puts each zone's spans together, and its shares, and starts the totals afresh.
  void prepare();

  [[nodiscard]] const TallyRules& rules() const { return rules_; }
  [[nodiscard]] const std::vector<Span>& spans() const { return spans_; }
  [[nodiscard]] const std::vector<Share>& shares() const { return shares_; }
  [[nodiscard]] const std::vector<ZoneId>& zones() const { return zones_; }

  [[nodiscard]] Index row_count() const { return first_zone + std::ssize(zones_); }

  // One for each row, once they are gathered.
  [[nodiscard]] std::vector<WeightedTotals>& weighted() { return weighted_; }
  [[nodiscard]] bool needs_weighted_totals() const {
    return weighted_.empty() && (!shares_.empty() || rules_.percentile_step > 0);
  }

  [[nodiscard]] std::span<Word> words() { return words_; }
  [[nodiscard]] std::span<Word> row(Index number) {
    return words().subspan(number * rules_.row_words(), rules_.row_words());
  }
  [[nodiscard]] Index histogram_start() const { return row_count() * rules_.row_words(); }
  [[nodiscard]] std::span<Word> histogram() { return words().subspan(histogram_start()); }

 private:
  std::int32_t row_of(ZoneId zone);
  void add_spans(const Rect& cells, std::int32_t row);

  const TallyRules& rules_;
  Index first_column_ = 0;
  enum Sharing : std::uint8_t { centre_is_shared = 1, is_split = 2 };
  Index width_ = 0;
  bool with_another_grid_ = false;
  std::vector<std::uint8_t> sharing_;  // of each cell; empty if none is shared
  std::vector<SplitCell> split_;
  std::vector<Span> spans_;
  std::vector<Share> shares_;
  std::vector<ZoneId> zones_;
  std::unordered_map<ZoneId, std::int32_t> rows_;
  std::vector<Word> words_;
  std::vector<WeightedTotals> weighted_;
};

}  // namespace clino

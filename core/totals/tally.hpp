#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "core/totals/shared_ground.hpp"
#include "core/totals/weighted_totals.hpp"

namespace clino {

using ZoneId = std::int64_t;

// A horizontal run of a window's cells that all belong to one zone.
struct Span {
  std::int32_t x;
  std::int32_t y;
  std::int32_t length;
  std::int32_t row;  // the tally row that the cells are added to
};

// A cell that counts for its zone by a weight: a polygon covers part of it, a line crosses it, or a
// point lies in it.
struct Share {
  enum class Kind : std::int32_t { part, line, point };

  std::int32_t x;
  std::int32_t y;
  Kind kind;
  std::int32_t row = 0;
  // For a polygon, `amount` is the fraction of the cell that is covered. For a line, `amount` and
  // `down` are how far it runs across and down, in cells.
  double amount = 1;
  double down = 0;
};

// One window's totals for one product, as rows of words. Row 0 is for the whole window. Row 1 is
// for the shared cells, which another pass of the job counts too. A row follows for each zone that
// the window meets, and then the histogram.
//
// Zones claim their rows here, on one thread and before any counting. A device sees only rows that
// exist, so none of its threads can read a claim that another has yet to publish.
class Tally {
 public:
  static constexpr Index longest_span = 128;  // the cells that a CUDA warp takes at once

  explicit Tally(const TallyRules& rules) : rules_(rules) {}

  static constexpr int first_zone = 2;

  // Starts a new window. The cells in `shared` are left out of every zone.
  void start(const Rect& window, SharedGround shared);
  // Gives the zone the cells [begin, end) of the window's row y. If `takes_parts` is true, split
  // cells are skipped, and the caller must add them with cover_part().
  void cover(ZoneId zone, Index y, Index begin, Index end, bool takes_parts = false);
  // Gives the zone a weighted cell, unless the cell is shared or split. Several lines or points of
  // one zone may lie in the same cell.
  void cover(ZoneId zone, Share share);
  // Gives the zone its share of the SplitCell::own_parts of one of split_cells().
  void cover_part(ZoneId zone, Share share);
  [[nodiscard]] const std::vector<SplitCell>& split_cells() const { return split_; }
  // Whether row 0 has cells that another grid counts, and so needs leave_out_shared_cells().
  [[nodiscard]] bool has_another_grids_cells() const {
    return with_another_grid_ && !spans_.empty() && spans_.front().row == 1;
  }
  [[nodiscard]] bool is_shared(Index x, Index y) const {
    return (sharing_[y * width_ + x] & centre_is_shared) != 0;
  }
  // Copies the zones' cells from another product's tally of the same window, in place of calls to
  // cover() and cover_part().
  void cover_as(const Tally& other);

  // Adds `x` to the columns of later calls to cover() and cover_part(), until the next window.
  void count_columns_from(Index x) { first_column_ = x; }

  // Groups the spans and the shares by zone, and zeroes the totals.
  void prepare();

  [[nodiscard]] const TallyRules& rules() const { return rules_; }
  [[nodiscard]] const std::vector<Span>& spans() const { return spans_; }
  [[nodiscard]] const std::vector<Share>& shares() const { return shares_; }
  [[nodiscard]] const std::vector<ZoneId>& zones() const { return zones_; }

  [[nodiscard]] Index row_count() const { return first_zone + std::ssize(zones_); }

  // The weighted totals of each row. The vector is empty until they have been gathered.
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
  std::vector<std::uint8_t> sharing_;  // Sharing flags for each cell; empty if no cell is shared
  std::vector<SplitCell> split_;
  std::vector<Span> spans_;
  std::vector<Share> shares_;
  std::vector<ZoneId> zones_;
  std::unordered_map<ZoneId, std::int32_t> rows_;
  std::vector<Word> words_;
  std::vector<WeightedTotals> weighted_;
};

}  // namespace clino

#pragma once

#include <span>
#include <vector>

#include "core/totals/words.hpp"

namespace clino {

// A histogram of fine bins, for percentiles. There may be one for each of a million zones, so it
// keeps only the bins that have cells, in two or three bytes each.
class Spread {
 public:
  static constexpr Word whole_cell = 1 << 16;

  struct Bin {
    Index number;
    Word weight;
  };

  // Gathers weights in any order, for one Spread after another.
  class Gatherer {
   public:
    // For bins of that width. It forgets whatever has not been taken.
    void start(float step);

    // NaN adds nothing. Weights may wrap round, so that a cell can be taken out again.
    void add(std::span<const float> values, Word weight);

    Spread take();

   private:
    static constexpr int near = 1 << 19;  // bins about 0, which have slots

    float per_unit_ = 1;
    std::vector<Word> weights_ = std::vector<Word>(near);
    std::vector<std::uint8_t> used_ = std::vector<std::uint8_t>(near + 8);
    int first_used_ = near;
    int last_used_ = 0;
    std::vector<Bin> bins_;  // the far ones, until take()
  };

  Spread() = default;
  explicit Spread(const std::vector<Bin>& rising);

  void add(const Spread& other);

  // For each percent, the first bin at which that much of the weight is reached; none if it is
  // empty. The order starts at the bin `first`, and goes round.
  [[nodiscard]] std::vector<Index> bins_at(std::span<const double> percents,
                                           Index first = INT64_MIN) const;

  [[nodiscard]] std::vector<Bin> bins() const;

 private:
  std::vector<std::uint8_t> bytes_;
};

}  // namespace clino

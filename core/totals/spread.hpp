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
    void start(float step) {
      per_unit_ = 1 / static_cast<double>(step);
      take();
    }

    // Weights may wrap round, so that a cell can be taken out again.
    void add(float value, Word weight) {
      const double scaled = std::clamp(value * per_unit_, -0x1p60, 0x1p60);
      auto number = static_cast<Index>(scaled);
      number -= static_cast<double>(number) > scaled ? 1 : 0;
      const Index slot = number + near / 2;
      if (slot < 0 || slot >= near) return far_.push_back({number, weight});
      weights_[slot] += weight;
      used_[slot >> 6] |= Word{1} << (slot & 63);
      used_words_[slot >> 12] |= Word{1} << (slot >> 6 & 63);
    }

    Spread take();

   private:
    static constexpr Index near = 1 << 19;  // bins about 0, which have slots

    double per_unit_ = 1;
    std::vector<Word> weights_ = std::vector<Word>(near);
    std::vector<Word> used_ = std::vector<Word>(near / 64);
    std::vector<Word> used_words_ = std::vector<Word>(near / 4096);
    std::vector<Bin> far_;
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

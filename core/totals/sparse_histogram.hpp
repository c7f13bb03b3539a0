#pragma once

#include <span>
#include <vector>

#include "core/totals/weights.hpp"

namespace clino {

// A histogram of fine bins, for percentiles. There may be one for each of a million zones, so it
// keeps only the bins that have cells, in two or three bytes each.
class SparseHistogram {
 public:
  static constexpr Word whole_cell = 1 << 16;

  struct Bin {
    Index number;
    Word weight;
  };

  // Gathers weights in any order, for one SparseHistogram after another.
  class Gatherer {
   public:
    // This thread's own, for its slots take a while to clear. It is empty, with bins of that width.
    static Gatherer& started(float step);

    // NaN adds nothing. Weights may wrap round, so that a cell can be taken out again.
    void add(std::span<const float> values, Word weight);
    void add(const SparseHistogram& histogram, int sign);

    SparseHistogram take();

   private:
    static constexpr int near = 1 << 19;  // bins about 0, which have slots

    float per_unit_ = 1;
    std::vector<Word> weights_ = std::vector<Word>(near);
    std::vector<std::uint8_t> used_ = std::vector<std::uint8_t>(near + 8);
    int first_used_ = near;
    int last_used_ = 0;
    std::vector<Bin> bins_;  // the far ones, until take()
  };

  // Of a value that has been divided by the bins' width, and is not NaN.
  CLINO_PORTABLE static Index bin_of(float scaled) {
    return static_cast<Index>(floorf(fminf(fmaxf(scaled, -0x1p60F), 0x1p60F)));
  }

  // In the steps of TallyRules::weight_of(), by which a cell of the usual area is `whole_cell`.
  CLINO_PORTABLE static Word weight_of(const WeightedCell& cell, const TallyRules& rules) {
    const Index coarser = static_cast<Index>(unit_weight / usual_area) << rules.weight_shift;
    return cell.weight < coarser ? 1 : (cell.weight + coarser / 2) / coarser;
  }

  // Calls put(byte) for a bin's distance from the last, or from 0, and then for its weight: in
  // cells if it is whole. Each has seven bits to a byte, the lowest first.
  template <class Put>
  CLINO_PORTABLE static void write(Bin bin, Index last, Put put) {
    const auto put_number = [&](Word number) {
      for (; number >= 128; number >>= 7) put(static_cast<std::uint8_t>(number | 128));
      put(static_cast<std::uint8_t>(number));
    };
    put_number(static_cast<Word>(bin.number - last));
    put_number(bin.weight % whole_cell == 0 ? bin.weight / whole_cell * 2 : bin.weight * 2 + 1);
  }

  SparseHistogram() = default;
  explicit SparseHistogram(std::span<const std::uint8_t> written)
      : bytes_(written.begin(), written.end()) {}
  explicit SparseHistogram(const std::vector<Bin>& rising);

  void add(const SparseHistogram& other);

  // For each percent, the first bin at which that much of the weight is reached; none if it is
  // empty. The order starts at the bin `first`, and goes round.
  [[nodiscard]] std::vector<Index> bins_at(std::span<const double> percents,
                                           Index first = INT64_MIN) const;

  [[nodiscard]] std::vector<Bin> bins() const;

 private:
  std::vector<std::uint8_t> bytes_;
};

}  // namespace clino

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

  // Accumulates weights in any order. It is reused to build one SparseHistogram after another.
  class Gatherer {
   public:
    // Returns this thread's gatherer, emptied and with bins of width `step`. Each thread keeps one
    // because a new gatherer's dense arrays take a while to clear.
    static Gatherer& started(float step);

    // NaN adds nothing. Weights wrap modulo 2^64, so adding a negated weight removes a cell again.
    void add(std::span<const float> values, Word weight);
    void add(const SparseHistogram& histogram, int sign);

    SparseHistogram take();

   private:
    static constexpr int near = 1 << 19;  // the number of bins around 0 that are in dense arrays

    float per_unit_ = 1;
    std::vector<Word> weights_ = std::vector<Word>(near);
    std::vector<std::uint8_t> used_ = std::vector<std::uint8_t>(near + 8);
    int first_used_ = near;
    int last_used_ = 0;
    std::vector<Bin> bins_;  // bins outside the dense arrays, unsorted until take()
  };

  // Returns the bin of a value that has already been divided by the bin width. It must not be NaN.
  CLINO_PORTABLE static Index bin_of(float scaled) {
    return static_cast<Index>(floorf(fminf(fmaxf(scaled, -0x1p60F), 0x1p60F)));
  }

  // Returns a cell's weight in the units of TallyRules::weight_of(), in which a cell of the usual
  // area weighs `whole_cell`.
  CLINO_PORTABLE static Word weight_of(const WeightedCell& cell, const TallyRules& rules) {
    const Index coarser = static_cast<Index>(unit_weight / usual_area) << rules.weight_shift;
    return cell.weight < coarser ? 1 : (cell.weight + coarser / 2) / coarser;
  }

  // Encodes a bin as two LEB128 varints, calling put(byte) for each byte. The first is the bin's
  // distance from `last`, which is the previous bin's number or 0. The second is the weight, whose
  // lowest bit is 0 if it is counted in whole cells.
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

  // Returns, for each percent, the first bin at which the cumulative weight reaches it. An empty
  // histogram gives an empty vector. For directions, the order starts at bin `first` and wraps
  // round.
  [[nodiscard]] std::vector<Index> bins_at(std::span<const double> percents,
                                           Index first = INT64_MIN) const;

  [[nodiscard]] std::vector<Bin> bins() const;

 private:
  std::vector<std::uint8_t> bytes_;
};

}  // namespace clino

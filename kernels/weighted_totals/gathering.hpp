#pragma once

#include "core/totals/weighing.hpp"
#include "kernels/weighted_totals/work.hpp"

namespace clino::weighted_totals {

// Shares out the work on a window's WeightedTotals, and reads what comes back.
class Gathering {
 public:
  // `tally` must outlive this.
  Gathering(Tally& tally, Size window, const Ground& ground);

  [[nodiscard]] const std::vector<WeightedCell>& weighted() const { return weighted_; }
  [[nodiscard]] const std::vector<Batch>& batches() const { return batches_; }
  [[nodiscard]] Index word_count() const;
  [[nodiscard]] Index byte_room() const { return byte_room_; }

  // Where the work runs: copies of those two lists and of the tally's spans, and that much room.
  struct Memory {
    const WeightedCell* weighted;
    const Batch* batches;
    const Span* spans;
    Word* words;  // zeros
    std::uint8_t* bytes;
  };

  // Calls run(work, items) for each step.
  template <class Run>
  void gather(View<const float> cells, float nodata, const MetricView& metric, const Memory& memory,
              Run run) const {
    const Scene scene{cells, nodata, metric, tally_.rules(), memory.weighted, memory.words};
    const Index count = std::ssize(weighted_);
    run(WeightWork{scene, count}, ceil_div(count, WeightWork::team_size));
    run(HistogramWork{scene, memory.spans, memory.batches, memory.bytes,
                      static_cast<Word>(byte_room_)},
        std::ssize(batches_));
  }

  // Gives the tally its details, from work that was not declined. `bytes` are those that it used.
  void finish(std::span<const Word> words, std::span<const std::uint8_t> bytes);

 private:
  void make_batches(Size window);
  void add_batch(const Batch& batch, Index whole_cells);
  void read_histograms(std::span<const std::uint8_t> bytes);

  Tally& tally_;
  std::vector<WeightedCell> weighted_;
  std::vector<Batch> batches_;
  Index byte_room_ = 0;
};

}  // namespace clino::weighted_totals

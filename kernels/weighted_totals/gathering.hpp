#pragma once

#include "core/totals/weighing.hpp"
#include "kernels/weighted_totals/work.hpp"

namespace clino::weighted_totals {

// The host's side of computing a window's WeightedTotals on a GPU. It divides the work into
// batches, and reads the results back into the tally.
class Gathering {
 public:
  // `tally` must outlive this object.
  Gathering(Tally& tally, Size window, const Ground& ground);

  [[nodiscard]] const std::vector<WeightedCell>& weighted() const { return weighted_; }
  [[nodiscard]] const std::vector<Batch>& batches() const { return batches_; }
  [[nodiscard]] Index word_count() const;
  [[nodiscard]] Index byte_room() const { return byte_room_; }

  // Buffers on the device that runs the kernels. The first three are copies of weighted(),
  // batches() and the tally's spans.
  struct Memory {
    const WeightedCell* weighted;
    const Batch* batches;
    const Span* spans;
    Word* words;          // word_count() words, zeroed
    std::uint8_t* bytes;  // byte_room() bytes
  };

  // Calls run(work, items) for each kernel.
  template <class Run>
  void gather(View<const float> cells, float nodata, const MetricView& metric, const Memory& memory,
              Run run) const {
    const KernelData scene{cells, nodata, metric, tally_.rules(), memory.weighted, memory.words};
    const Index count = std::ssize(weighted_);
    run(WeightWork{scene, count}, ceil_div(count, WeightWork::team_size));
    run(HistogramWork{scene, memory.spans, memory.batches, memory.bytes,
                      static_cast<Word>(byte_room_)},
        std::ssize(batches_));
  }

  // Stores the results as the tally's weighted totals. Call it only if the work was not declined.
  // `bytes` is the part of the byte buffer that was filled: the first words[bytes_used] bytes.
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

#include "kernels/weighted_totals/gathering.hpp"

#include <bit>

namespace clino::weighted_totals {
namespace {

// The batch size is a compromise. Larger batches leave the host fewer partial histograms to merge,
// and smaller ones keep more of the GPU busy.
constexpr Index batch_cells = 1 << 19;

}  // namespace

Gathering::Gathering(Tally& tally, Size window, const Ground& ground) : tally_(tally) {
  weighted_.reserve(tally.shares().size());
  for (std::span<const Share> rest = tally.shares(); !rest.empty();)
    weigh(take_row(rest, rest.front().row), tally.rules(), ground, weighted_);
  if (tally.rules().percentile_step > 0) make_batches(window);
}

void Gathering::make_batches(Size window) {
  for (Index begin = 0; begin < window.cells(); begin += batch_cells) {
    const Index end = std::min(begin + batch_cells, window.cells());
    add_batch({0, {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)}},
              end - begin);
  }
  const std::vector<Span>& spans = tally_.spans();
  std::uint32_t span = 0;
  std::uint32_t cell = 0;
  for (int row = 1; row < tally_.row_count(); ++row) {
    const auto has_span = [&] { return span < spans.size() && spans[span].row == row; };
    const auto has_cell = [&] { return cell < weighted_.size() && weighted_[cell].row == row; };
    while (has_span() || has_cell()) {
      Batch batch{row, {}, {span}, {cell}};
      Index whole_cells = 0;
      while (has_span() && whole_cells < batch_cells) whole_cells += spans[span++].length;
      while (has_cell() && cell - batch.weighted.begin < batch_cells) ++cell;
      batch.spans.end = span;
      batch.weighted.end = cell;
      add_batch(batch, whole_cells);
    }
  }
  // Cap the buffer, because many overlapping zones could otherwise ask for any amount of memory.
  byte_room_ = std::min(byte_room_, 8 * window.cells() + (1 << 20));
}

// Adds a batch, and reserves output bytes for its histogram. The estimate is ample for ordinary
// terrain. If the buffer does run out, the window is declined.
void Gathering::add_batch(const Batch& batch, Index whole_cells) {
  batches_.push_back(batch);
  const Index weighted_cells = batch.weighted.end - batch.weighted.begin;
  byte_room_ += std::min(
      256 + (tally_.rules().by_area() ? 8 : 4) * whole_cells + 8 * weighted_cells, batch_cells / 2);
}

Index Gathering::word_count() const {
  return WeightWork::row_start(weighted_.empty() ? 0 : tally_.row_count(), tally_.rules());
}

void Gathering::finish(std::span<const Word> words, std::span<const std::uint8_t> bytes) {
  std::vector<WeightedTotals>& all = tally_.weighted();
  all.resize(tally_.row_count());
  for (const WeightedCell& cell : weighted_) {
    std::vector<Int128>& sums = all[cell.row].sums;
    if (!sums.empty()) continue;
    sums.resize(sum::cells(tally_.rules().levels));
    static_assert(std::endian::native == std::endian::little);
    std::memcpy(sums.data(), &words[WeightWork::row_start(cell.row, tally_.rules())],
                sums.size() * sizeof(Int128));
  }
  if (!bytes.empty()) read_histograms(bytes);
}

void Gathering::read_histograms(std::span<const std::uint8_t> bytes) {
  struct Piece {
    int row;
    int sign;
    std::span<const std::uint8_t> bytes;
  };
  std::vector<Piece> pieces;
  for (PieceHeader header{}; !bytes.empty(); bytes = bytes.subspan(sizeof header + header.size)) {
    std::memcpy(&header, bytes.data(), sizeof header);
    const bool counted_elsewhere = header.row == 1;
    pieces.push_back({counted_elsewhere ? 0 : header.row, counted_elsewhere ? -1 : 1,
                      bytes.subspan(sizeof header, header.size)});
  }
  std::ranges::sort(pieces, {}, &Piece::row);
  for (std::span<const Piece> rest = pieces; !rest.empty();) {
    const std::span<const Piece> own = take_row(rest, rest.front().row);
    SparseHistogram& histogram = tally_.weighted()[own.front().row].histogram;
    if (own.size() == 1) {
      histogram = SparseHistogram(own.front().bytes);
      continue;
    }
    SparseHistogram::Gatherer& gatherer =
        SparseHistogram::Gatherer::started(tally_.rules().percentile_step);
    for (const Piece& piece : own) gatherer.add(SparseHistogram(piece.bytes), piece.sign);
    histogram = gatherer.take();
  }
}

}  // namespace clino::weighted_totals

#pragma once

#include <tuple>
#include "kernels/codecs/decode_work.hpp"

namespace clino::codecs {

// Lays out a window's blocks in scratch memory: first all as stored, then each one's plain bytes.
class Decoding {
 public:
  // `layers` must outlive this.
  explicit Decoding(const StoredLayers& layers);

  [[nodiscard]] Index stored_bytes() const { return stored_bytes_; }
  [[nodiscard]] Index scratch_bytes() const { return scratch_bytes_; }
  [[nodiscard]] const std::vector<PlacedBlock>& blocks() const { return blocks_; }

  // The next of the stored bytes. False if a file cannot be read.
  bool read(std::span<std::byte> into);

  // Calls run(work, items) for each step. The memory is where the work runs: `scratch` starts with
  // the stored bytes, `placed` is a copy of blocks(), `trouble` is zeros, and `heights` are NaN.
  template <class Height, class Run>
  void decode(Byte* scratch, const PlacedBlock* placed, Trouble* trouble, View<Height> heights,
              Run run) const {
    if (has(Codec::deflate)) run(InflateWork{scratch, placed, trouble}, std::ssize(blocks_));
    if (has(Codec::zstd)) run(UnzstdWork{scratch, placed, trouble}, std::ssize(blocks_));
    for (std::size_t k = 0; k < layers_.size(); ++k) {
      const StoredLayer& layer = layers_[k];
      RowWork work{scratch,           placed + first_blocks_[k],
                   trouble,           layer.file->blocks.piece,
                   layer.file->cells, layer.cells,
                   layer.limits,      layer.scale,
                   layer.offset,      nullptr,
                   nullptr,           heights.stride};
      std::get<Height*&>(std::tie(work.floats, work.doubles)) = &heights.at(layer.x, layer.y);
      run(work, work.items());
    }
  }

 private:
  struct Read {
    const StoredFile* file;
    ByteRange range;
  };

  void place(const StoredFile& file, const Rect& block, ByteRange range);
  [[nodiscard]] bool has(Codec codec) const;

  const std::vector<StoredLayer>& layers_;
  std::vector<PlacedBlock> blocks_;
  std::vector<Index> first_blocks_;  // of each layer
  Index stored_bytes_ = 0;
  Index scratch_bytes_ = 0;

  std::vector<Read> reads_;
  std::size_t next_read_ = 0;
  const StoredFile* open_file_ = nullptr;
  StoredFile::Reader reader_;
};

}  // namespace clino::codecs

#pragma once

#include <tuple>
#include "kernels/codecs/decode_work.hpp"

namespace clino::codecs {

// Plans and drives the decoding of one window. The scratch memory holds all the compressed
// ("stored") blocks first, followed by a buffer for each block's decompressed bytes.
class Decoding {
 public:
  // `layers` must outlive this object.
  explicit Decoding(const StoredLayers& layers);

  [[nodiscard]] Index stored_bytes() const { return stored_bytes_; }
  [[nodiscard]] Index scratch_bytes() const { return scratch_bytes_; }
  [[nodiscard]] const std::vector<PlacedBlock>& blocks() const { return blocks_; }

  // Fills `into` with the next part of the stored bytes, and pads with zeros after their end.
  // Returns false if a file cannot be read.
  bool read(std::span<std::byte> into);

  // Calls run(work, items) for each kernel, in the order in which they must run. All the pointers
  // refer to memory on the device that runs the kernels. On entry, `scratch` must start with the
  // stored bytes, `placed` must be a copy of blocks(), `trouble` must be zeroed, and `heights` must
  // be filled with NaN.
  template <class Height, class Run>
  void decode(Byte* scratch, const PlacedBlock* placed, DecodeProblems* trouble,
              View<Height> heights, Run run) const {
    if (has(Codec::deflate)) run(InflateWork{scratch, placed, trouble}, std::ssize(blocks_));
    if (has(Codec::lzw)) run(UnlzwWork{scratch, placed, trouble}, std::ssize(blocks_));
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
  std::vector<Index> first_blocks_;  // for each layer, its first index in blocks_
  Index stored_bytes_ = 0;
  Index scratch_bytes_ = 0;

  std::vector<Read> reads_;
  std::size_t next_read_ = 0;
  const StoredFile* open_file_ = nullptr;
  StoredFile::Reader reader_;
};

}  // namespace clino::codecs

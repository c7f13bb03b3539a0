#include "kernels/codecs/decoding.hpp"

namespace clino::codecs {

Decoding::Decoding(const StoredLayers& layers) : layers_(layers.all) {
  for (const StoredLayer& layer : layers_) {
    first_blocks_.push_back(std::ssize(blocks_));
    layer.for_each_block(
        [&](const Rect& block, ByteRange range) { place(*layer.file, block, range); });
  }
  constexpr Index alignment = 256;
  stored_bytes_ = round_up(stored_bytes_, sizeof(Word32));  // the inflater reads whole words
  scratch_bytes_ = round_up(stored_bytes_, alignment);
  for (PlacedBlock& block : blocks_) {
    block.plain_at = scratch_bytes_;
    const Index spare = block.codec == Codec::zstd ? TeamUnzstd::spare_room(block.room) : 0;
    scratch_bytes_ += round_up(block.room + spare, alignment);
  }
}

// Appends a block to the layout. Blocks that follow each other in a file are merged into one read,
// which includes the few bytes that a COG puts between them.
void Decoding::place(const StoredFile& file, const Rect& block, ByteRange range) {
  if (range.size == 0) {
    blocks_.push_back({Codec::none});
    return;
  }
  constexpr std::uint64_t widest_gap = 16;
  const auto gap_after = [&](const Read& read) {
    return range.offset - (read.range.offset + read.range.size);
  };
  if (reads_.empty() || reads_.back().file != &file || gap_after(reads_.back()) > widest_gap)
    reads_.push_back({&file, {range.offset, 0}});
  const std::uint64_t more = gap_after(reads_.back()) + range.size;
  reads_.back().range.size += more;
  stored_bytes_ += static_cast<Index>(more);

  const auto size = static_cast<int>(range.size);
  const Index row_bytes = file.blocks.piece.width * file.cells.bytes;
  blocks_.push_back({file.codec, stored_bytes_ - size, 0, size,
                     static_cast<int>(block.height * row_bytes),
                     static_cast<int>(file.block_bytes())});
}

bool Decoding::has(Codec codec) const {
  return std::any_of(blocks_.begin(), blocks_.end(),
                     [&](const PlacedBlock& block) { return block.codec == codec; });
}

bool Decoding::read(std::span<std::byte> into) {
  while (!into.empty() && next_read_ < reads_.size()) {
    auto& [file, range] = reads_[next_read_];
    if (file != open_file_) reader_ = file->open();
    open_file_ = file;
    const std::size_t size = std::min<std::size_t>(range.size, into.size());
    if (!reader_(range.offset, into.first(size))) return false;
    into = into.subspan(size);
    range = {range.offset + size, range.size - size};
    if (range.size == 0) ++next_read_;
  }
  std::fill(into.begin(), into.end(), std::byte{0});
  return true;
}

}  // namespace clino::codecs

#include "io/tiff/inflater.hpp"

#include <libdeflate.h>

#include "clino/errors.hpp"
#include "core/text.hpp"

namespace clino {

Inflater::Inflater() : state_(libdeflate_alloc_decompressor(), libdeflate_free_decompressor) {
  if (!state_) throw std::bad_alloc();
}

std::span<const std::byte> Inflater::stored_block(const TiffFile& tiff, ByteStorage& storage,
                                                  Index block) {
  const auto index = static_cast<std::uint32_t>(block);
  const std::uint64_t offset = TIFFGetStrileOffset(tiff.get(), index);
  std::uint64_t length = TIFFGetStrileByteCount(tiff.get(), index);
  // The byte count may be corrupt, so it is limited to the file's size before allocating.
  if (length > stored_.capacity()) length = std::min(length, storage.size());
  stored_.resize(length);
  return {stored_.data(), storage.read(offset, stored_)};
}

std::optional<std::size_t> Inflater::inflate(std::span<const std::byte> stream,
                                             std::span<std::byte> plain) {
  std::size_t bytes = 0;
  const auto into = [&](std::span<std::byte> room) {
    return libdeflate_zlib_decompress(state_.get(), stream.data(), stream.size(), room.data(),
                                      room.size(), &bytes);
  };
  libdeflate_result result = into(plain);
  constexpr std::size_t most_padded = std::size_t{1} << 28;
  for (std::size_t size = 2 * plain.size();
       result == LIBDEFLATE_INSUFFICIENT_SPACE && size <= most_padded; size *= 2) {
    std::vector<std::byte> padded(size);
    result = into(padded);
    std::copy_n(padded.begin(), plain.size(), plain.begin());
  }
  return result == LIBDEFLATE_SUCCESS ? std::optional(std::min(bytes, plain.size())) : std::nullopt;
}

void refuse_block(const std::string& path, const Rect& block) {
  throw InputError(
      fmt::format("Cannot read {}, which is truncated or damaged (its block at column {}, row {} "
                  "does not decompress).",
                  path, block.x, block.y));
}

}  // namespace clino

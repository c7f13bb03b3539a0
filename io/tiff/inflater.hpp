#pragma once

#include <optional>
#include <vector>

#include "core/grid.hpp"
#include "io/tiff/tiff_file.hpp"

struct libdeflate_decompressor;

namespace clino {

// Reads a TIFF's blocks as they are stored, and inflates them with their checksums verified.
class Inflater {
 public:
  Inflater();

  // Returns a block's compressed bytes, which stay valid until the next call.
  std::span<const std::byte> stored_block(const TiffFile& tiff, ByteStorage& storage, Index block);

  // Returns the number of bytes written to `plain`, or nullopt if the stream is damaged. Some
  // writers pad the last strip to full height, so a valid stream may hold more than fits in
  // `plain`.
  std::optional<std::size_t> inflate(std::span<const std::byte> stream, std::span<std::byte> plain);

 private:
  std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> state_;
  std::vector<std::byte> stored_;
};

// Throws an InputError that says that this block of the file is damaged.
[[noreturn]] void refuse_block(const std::string& path, const Rect& block);

}  // namespace clino

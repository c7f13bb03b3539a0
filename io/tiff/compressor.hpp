#pragma once

#include "io/tiff/block_encoder.hpp"

namespace clino {

// A codec with its working memory.
class Compressor {
 public:
  virtual ~Compressor() = default;

  // Returns the compressed bytes. They are held in `storage`, which is grown as needed.
  virtual std::span<const std::byte> compress(std::span<const std::byte> plain,
                                              std::vector<std::byte>& storage) = 0;
};

// Returns null for Codec::none.
std::unique_ptr<Compressor> make_compressor(const Compression& compression);

}  // namespace clino

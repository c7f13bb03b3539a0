#pragma once

#include <array>
#include <string_view>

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

// GDAL's name for each Codec, in that enum's order.
inline constexpr std::array<std::string_view, 9> codec_names{
    "NONE", "DEFLATE", "ZSTD", "LZW", "LZMA", "PACKBITS", "LERC", "LERC_DEFLATE", "LERC_ZSTD"};

// Returns nullopt for any other name, and for a codec that libtiff was built without.
std::optional<Codec> codec_named(std::string_view name);

// Returns null for Codec::none. It will be given whole blocks, after any predictor.
std::unique_ptr<Compressor> make_compressor(const Compression& compression, Size block,
                                            const CellFormat& cells);

// Returns the value of TIFFTAG_LERC_ADD_COMPRESSION.
int lerc_second_stage(Codec codec);

}  // namespace clino

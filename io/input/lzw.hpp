#pragma once

#include <cstddef>
#include <span>

namespace clino {

// Decodes TIFF's LZW until `plain` is full. False if the stream ends sooner, or is damaged or odd.
[[nodiscard]] bool decode_lzw(std::span<const std::byte> stream, std::span<std::byte> plain);

}  // namespace clino

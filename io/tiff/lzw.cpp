// Each code's string is stored as a pointer into the output so far, or into a table of literals.
// Nearly every code therefore takes the same path. libtiff instead branches on the string's length,
// which is unpredictable for noisy heights.

#include "io/tiff/lzw.hpp"

#include <algorithm>
#include <cstring>

namespace clino {
namespace {

using lzw::clear_code;
using lzw::end_code;
using lzw::first_entry;
using lzw::narrowest;

constexpr std::size_t short_copy_bytes = 8;

constexpr auto literals = [] {
  std::array<std::byte, clear_code + short_copy_bytes> bytes{};
  for (unsigned value = 0; value < clear_code; ++value)
    bytes[value] = static_cast<std::byte>(value);
  return bytes;
}();

// Returns the code of `width` bits at offset `bit`, most significant bit first. The stream must
// contain the whole code, and be at least four bytes long.
unsigned code_at(std::span<const std::byte> stream, std::size_t bit, unsigned width) {
  std::uint32_t word = 0;
  const std::size_t first = std::min(bit / 8, stream.size() - sizeof word);
  std::memcpy(&word, &stream[first], sizeof word);
  return __builtin_bswap32(word) << (bit - 8 * first) >> (32 - width);
}

}  // namespace

LzwDecoder::LzwDecoder() {
  for (unsigned code = 0; code < clear_code; ++code) {
    starts_[code] = &literals[code];
    lengths_[code] = 1;
  }
}

// Reads codes into the table up to the next clear code. Returns false if it stopped for any other
// reason.
bool LzwDecoder::read_codes(std::span<const std::byte> stream, std::size_t& bit) {
  end_ = first_entry;
  for (unsigned width = narrowest; width <= widest; ++width) {
    const std::size_t last =
        std::min(std::size_t{1} << width, end_ + (8 * stream.size() - bit) / width);
    for (; end_ < last; ++end_) {
      const unsigned code = code_at(stream, bit, width);
      bit += width;
      if (code - clear_code <= end_code - clear_code || code >= end_) return code == clear_code;
      codes_[end_] = static_cast<std::uint16_t>(code);
      lengths_[end_] = static_cast<std::uint16_t>(lengths_[code] + 1);
    }
  }
  return false;
}

// Writes the strings of the codes that read_codes() read, as far as they fit in `room`. Returns the
// unused part of `room`.
std::span<std::byte> LzwDecoder::write_strings(std::span<std::byte> room) {
  for (std::size_t entry = first_entry, end = end_; entry < end; ++entry) {
    const std::byte* const from = starts_[codes_[entry]];
    std::size_t length = lengths_[entry] - 1;
    starts_[entry] = room.data();
    if (length <= short_copy_bytes && room.size() >= short_copy_bytes &&
        codes_[entry] != entry - 1) {
      std::memmove(room.data(), from, short_copy_bytes);
    } else if (room.empty()) {
      break;
    } else {
      length = std::min(length, room.size());
      std::memcpy(room.data(), from, length - 1);
      room[length - 1] = from[length - 1];  // the newest entry ends in the byte just written
    }
    room = room.subspan(length);
  }
  return room;
}

bool LzwDecoder::decode(std::span<const std::byte> stream, std::span<std::byte> plain) {
  // A stream must start with a clear code. Streams from before TIFF 6 have the opposite bit order,
  // so they fail this test.
  if (stream.size() < 4 || code_at(stream, 0, narrowest) != clear_code) return false;
  std::size_t bit = narrowest;
  for (bool more = true; more && !plain.empty();) {
    more = read_codes(stream, bit);
    plain = write_strings(plain);
  }
  return plain.empty();
}

}  // namespace clino

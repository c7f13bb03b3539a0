#pragma once

// TIFF's variant of LZW. A stream is a series of segments, each of which ends with a clear code or
// the end code. Every code of a segment adds an entry to the table: that code's string, followed by
// the first byte of the next code's string. Codes are stored most significant bit first.

namespace clino::lzw {

inline constexpr int clear_code = 256;
inline constexpr int end_code = 257;
inline constexpr int first_entry = 258;
inline constexpr int narrowest = 9;
inline constexpr int widest = 12;
inline constexpr int most_codes = (1 << widest) - first_entry;  // in a segment, with its last

// The number of bits that a segment's first `count` codes take. A code is as wide as the number of
// the entry that it adds.
constexpr int bits_of_codes(int count) {
  int bits = narrowest * count;
  for (int width = narrowest; width < widest; ++width)
    bits += first_entry + count > 1 << width ? first_entry + count - (1 << width) : 0;
  return bits;
}

constexpr int width_of_code(int index) {
  return bits_of_codes(index + 1) - bits_of_codes(index);
}

}  // namespace clino::lzw

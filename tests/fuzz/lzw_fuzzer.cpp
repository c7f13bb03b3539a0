// Built by scripts/fuzz. Any bytes must decode to what the TIFF specification says, or be refused.

#include <cstdlib>
#include <string>
#include <vector>

#include "io/tiff/lzw.hpp"

namespace {

// As the specification has it, with no thought for speed. It stops at the first code that is wrong.
std::string plainly_decoded(std::span<const std::uint8_t> stream, std::size_t enough) {
  std::vector<std::string> table;
  std::string plain;
  std::string previous;
  for (std::size_t bit = 0; plain.size() < enough;) {
    const std::size_t next = 258 + table.size() + (previous.empty() ? 0 : 1);
    const int width = next < 512 ? 9 : next < 1024 ? 10 : next < 2048 ? 11 : 12;
    if (bit + width > 8 * stream.size()) break;
    std::size_t code = 0;
    for (int k = 0; k < width; ++k, ++bit) code = 2 * code + (stream[bit / 8] >> (7 - bit % 8) & 1);
    if (code == 256) {
      table.clear();
      previous.clear();
      continue;
    }
    if (code == 257 || code >= next) break;
    const std::string entry = code < 256                  ? std::string(1, static_cast<char>(code))
                              : code - 258 < table.size() ? table[code - 258]
                                                          : previous + previous[0];
    if (!previous.empty()) table.push_back(previous + entry[0]);
    plain += previous = entry;
  }
  return plain;
}

}  // namespace

// The first two bytes say how much is wanted.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  static clino::LzwDecoder decoder;
  const std::span stream(data + 2, size - 2);
  std::vector<char> plain(data[0] * 256 + data[1]);
  if (decoder.decode(std::as_bytes(stream), std::as_writable_bytes(std::span(plain))) &&
      !plainly_decoded(stream, plain.size())
           .starts_with(std::string_view(plain.data(), plain.size()))) {
    std::abort();
  }
  return 0;
}

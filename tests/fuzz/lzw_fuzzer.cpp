// Built by scripts/fuzz. Any bytes must decode to what the TIFF specification says, or be refused,
// alike on both devices. And they must come back from the encoder.

#include <cstdlib>
#include <string>
#include <vector>

#include "io/tiff/lzw.hpp"
#include "io/tiff/lzw_encoder.hpp"
#include "kernels/codecs/unlzw.hpp"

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
  const bool decoded =
      decoder.decode(std::as_bytes(stream), std::as_writable_bytes(std::span(plain)));
  if (decoded && !plainly_decoded(stream, plain.size())
                      .starts_with(std::string_view(plain.data(), plain.size())))
    std::abort();

  static clino::codecs::TeamUnlzw on_gpu;
  std::vector<char> by_gpu(plain.size());
  const auto room = static_cast<int>(plain.size());
  const int written = on_gpu.decode(clino::teams::HostTeam<256>(),
                                    {stream.data(), static_cast<int>(stream.size()),
                                     reinterpret_cast<std::uint8_t*>(by_gpu.data()), room});
  if (decoded != (written == room) || (decoded && by_gpu != plain)) std::abort();

  static clino::LzwEncoder encoder;
  std::vector<std::byte> storage;
  const auto ours = encoder.compress(std::as_bytes(stream), storage);
  if (plainly_decoded({reinterpret_cast<const std::uint8_t*>(ours.data()), ours.size()}, size) !=
      std::string(stream.begin(), stream.end()))
    std::abort();
  return 0;
}

// Built by scripts/fuzz. What the GPU's decoders accept, libdeflate and libzstd must read alike;
// and what the encoders write of any bytes, the inflaters must give back.

#include <cstdlib>

#include "tests/codecs/peers.hpp"

using namespace clino;
using namespace clino::testing;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr int room = 1 << 15;
  const Octets bytes(data, data + size);
  const auto inflated = decoded_by<codecs::TeamInflater>(bytes, room, static_cast<int>(size % 4));
  if (inflated && inflated != inflated_by_libdeflate(bytes, room)) std::abort();
  const auto from_zstd = decoded_by<codecs::TeamUnzstd>(bytes, room);
  if (from_zstd && from_zstd != decoded_by_libzstd(bytes, room)) std::abort();

  const int step = 1 << size % 3;
  if (size > 0 &&
      inflated_by_libdeflate(deflated_on_cpu(bytes, step * (1 + data[0]), step), room) != bytes)
    std::abort();

  if (size % 8 != 1) return 0;  // encoding is the slowest
  const Octets stream = deflated_by_team(bytes, 1 + data[0], 1 + data[0] % 4);
  if (inflated_by_libdeflate(stream, room) != bytes ||
      decoded_by<codecs::TeamInflater>(stream, room) != bytes)
    std::abort();
  return 0;
}

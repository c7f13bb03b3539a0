#pragma once

// Clino's codecs and the usual libraries, on bytes. The fuzzer uses these too.

#include <libdeflate.h>
#include <zstd.h>

#include <optional>
#include <vector>

#include "io/tiff/deflater.hpp"
#include "kernels/codecs/deflate.hpp"
#include "kernels/codecs/inflate.hpp"
#include "kernels/codecs/unlzw.hpp"
#include "kernels/codecs/unzstd.hpp"

namespace clino::testing {

using Octets = std::vector<std::uint8_t>;

// The buffers have no slack, so that sanitizers see a stray access.
template <class Decoder>
std::optional<Octets> decoded_by(const Octets& stream, int room, int misalignment = 0) {
  constexpr bool spare = std::is_same_v<Decoder, codecs::TeamUnzstd>;
  Octets stored(round_up(misalignment + std::ssize(stream), 4));
  std::copy(stream.begin(), stream.end(), stored.begin() + misalignment);
  Octets plain(room + (spare ? codecs::TeamUnzstd::spare_room(room) : 0));
  const int size = std::make_unique<Decoder>()->decode(
      codecs::HostTeam<Decoder::team_size>(),
      {stored.data() + misalignment, static_cast<int>(stream.size()), plain.data(), room});
  if (size == codecs::declined) return std::nullopt;
  plain.resize(size);
  return plain;
}

inline Octets deflated_by_team(Octets text, int row_bytes, int step) {
  using codecs::TeamDeflater;
  const auto size = static_cast<int>(text.size());
  text.resize(TeamDeflater::room_for(size));
  std::vector<codecs::Token> tokens(size);
  text.resize(std::make_unique<TeamDeflater>()->encode(codecs::HostTeam<TeamDeflater::team_size>(),
                                                       {text.data(), size, row_bytes, step},
                                                       tokens.data(), text.data()));
  return text;
}

inline Octets deflated_on_cpu(const Octets& text, int row_bytes, int step) {
  std::vector<std::byte> storage;
  const auto stream = Deflater(row_bytes, step).compress(std::as_bytes(std::span(text)), storage);
  const auto* first = reinterpret_cast<const std::uint8_t*>(stream.data());
  return {first, first + stream.size()};
}

inline std::optional<Octets> inflated_by_libdeflate(const Octets& stream, int room) {
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> state(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  Octets plain(room + 1);
  std::size_t size = 0;
  if (libdeflate_zlib_decompress(state.get(), stream.data(), stream.size(), plain.data(), room,
                                 &size) != LIBDEFLATE_SUCCESS)
    return std::nullopt;
  plain.resize(size);
  return plain;
}

inline std::optional<Octets> decoded_by_libzstd(const Octets& stream, int room) {
  Octets plain(room + 1);
  const std::size_t size = ZSTD_decompress(plain.data(), room, stream.data(), stream.size());
  if (ZSTD_isError(size) != 0) return std::nullopt;
  plain.resize(size);
  return plain;
}

}  // namespace clino::testing

#pragma once

// A parallel decoder of TIFF's LZW. Within a segment, a code's position follows from its index, so
// the team reads all the codes at once. Each member then follows its codes back through the table:
// once for their lengths, and after a prefix sum of those, again to write their bytes.

#include "core/codecs/bits.hpp"
#include "core/codecs/lzw_format.hpp"

namespace clino::codecs {

class TeamUnlzw {
 public:
  static constexpr int team_size = 256;

  // Returns the number of bytes decoded before the stream ends, is damaged, or fills the room. The
  // CPU's LzwDecoder likewise ignores whatever follows the bytes that a block needs.
  template <class Team>
  CLINO_TEAMWORK int decode(Team team, const Stream& stream) {
    if (stream.stored_size < 4 || code_at(stream, 0, lzw::narrowest) != lzw::clear_code)
      return declined;
    std::int64_t bit = lzw::narrowest;
    std::int64_t written = 0;
    while (written < stream.room) {
      const int count = read_segment(team, stream, bit);
      written += write_segment(team, stream, count, written);
      if (count == lzw::most_codes || codes_[count] != lzw::clear_code) break;
      bit += lzw::bits_of_codes(count + 1);
    }
    return static_cast<int>(std::min<std::int64_t>(written, stream.room));
  }

 private:
  // Past the stream's end, this returns the end code.
  CLINO_TEAMWORK static int code_at(const Stream& stream, std::int64_t bit, int width) {
    if (bit + width > std::int64_t{8} * stream.stored_size) return lzw::end_code;
    std::uint32_t three = 0;
    for (std::int64_t at = bit / 8; at < bit / 8 + 3; ++at)
      three = three << 8U | (at < stream.stored_size ? stream.stored[at] : 0U);
    return static_cast<int>(low_bits(three >> (24 - bit % 8 - width), width));
  }

  // Fills `codes_`, and returns how many codes come before the first that is not a string.
  template <class Team>
  CLINO_TEAMWORK int read_segment(Team team, const Stream& stream, std::int64_t bit) {
    const auto from_the_first_stop = [&](int member) {
      int most = 0;
      for (int k = member; k < lzw::most_codes; k += team_size) {
        const int code = code_at(stream, bit + lzw::bits_of_codes(k), lzw::width_of_code(k));
        codes_[k] = static_cast<std::uint16_t>(code);
        if (code == lzw::clear_code || code == lzw::end_code || code >= lzw::first_entry + k)
          most = std::max(most, lzw::most_codes - k);
      }
      return most;
    };
    return lzw::most_codes - static_cast<int>(total(team, from_the_first_stop, Larger()));
  }

  // Writes the strings of the first `count` codes, as far as they fit. Returns their total length.
  template <class Team>
  CLINO_TEAMWORK std::int64_t write_segment(Team team, const Stream& stream, int count,
                                            std::int64_t written) {
    parallel_for(team, count, [&](int k) {
      int code = codes_[k];
      std::uint32_t length = 1;
      for (; code >= lzw::first_entry; ++length) code = codes_[code - lzw::first_entry];
      first_bytes_[k] = static_cast<Byte>(code);
      ends_[k] = length;
    });
    const auto share = static_cast<int>(ceil_div(count, team_size));
    const auto end_of = [&](int member) { return std::min((member + 1) * share, count); };
    const std::uint64_t bytes = team.scan(
        [&](int member) {
          std::uint32_t sum = 0;
          for (int k = member * share; k < end_of(member); ++k) ends_[k] = sum += ends_[k];
          return sum;
        },
        Plus(),
        [&](int member, std::uint64_t before, std::uint64_t) {
          for (int k = member * share; k < end_of(member); ++k)
            ends_[k] += static_cast<std::uint32_t>(before);
        });
    parallel_for(team, count, [&](int k) {
      for (std::int64_t at = written + ends_[k] - 1, code = codes_[k];; --at) {
        const auto entry = static_cast<int>(code - lzw::first_entry);
        if (at < stream.room)
          stream.plain[at] = entry < 0 ? static_cast<Byte>(code) : first_bytes_[entry + 1];
        if (entry < 0) break;
        code = codes_[entry];
      }
    });
    return static_cast<std::int64_t>(bytes);
  }

  std::uint32_t ends_[lzw::most_codes];  // where each code's string ends in the segment's output
  std::uint16_t codes_[lzw::most_codes];
  Byte first_bytes_[lzw::most_codes];
};

}  // namespace clino::codecs

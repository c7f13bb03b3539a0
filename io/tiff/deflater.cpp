#include "io/tiff/deflater.hpp"

#include <libdeflate.h>

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "core/vector_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/tiff/deflater.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clino::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Text = std::span<const std::uint8_t>;
using std::size_t;
using std::uint32_t;
using std::uint64_t;

// The text is first turned into tokens, so that counting and writing them need no branch. A token
// is a literal byte, or a match's length, or the distance that follows that. A distance is either a
// choice of two (the previous cell, or the row above), or a number of four-byte cells.
using Token = std::uint16_t;
constexpr size_t length_tokens = 256 - codecs::shortest_match;
constexpr size_t distance_tokens = 512;
constexpr size_t cell_distances = codecs::farthest_match / 4;
constexpr size_t spare_tokens = 64;  // vectors are stored whole, past the last token

template <class Word>
HWY_INLINE Word load(const std::uint8_t* bytes) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// Sets a bit for each byte that equals the byte `distance` before it. Clear words follow the last.
void mark_repeats(Text text, size_t distance, std::vector<uint64_t>& marks) {
  const hn::CappedTag<std::uint8_t, 64> tag;
  marks.assign(text.size() / 64 + 2, 0);
  if (distance > codecs::farthest_match) return;
  const auto mark_slowly = [&](size_t at, size_t end) {
    for (; at < end; ++at) marks[at / 64] |= uint64_t{text[at] == text[at - distance]} << (at % 64);
  };
  size_t at = std::min((distance + 63) / 64 * 64, text.size());
  mark_slowly(distance, at);
  for (; at + 64 <= text.size(); at += 64) {
    uint64_t word = 0;
    for (size_t k = 0; k < 64; k += hn::Lanes(tag)) {
      std::array<std::uint8_t, 8> bits{};
      const std::uint8_t* here = &text[at + k];
      hn::StoreMaskBits(tag, hn::Eq(hn::LoadU(tag, here), hn::LoadU(tag, here - distance)),
                        bits.data());
      word |= load<uint64_t>(bits.data()) << k;
    }
    marks[at / 64] = word;
  }
  mark_slowly(std::max(at, distance), text.size());
}

// Returns the bits of a word at which a run of at least `least` set bits starts.
HWY_INLINE uint64_t run_starts(const uint64_t* marks, int least) {
  __extension__ auto both = static_cast<unsigned __int128>(marks[1]) << 64U | marks[0];
  for (int sure = 1; sure < least; sure *= 2) both &= both >> std::min(sure, least - sure);
  return static_cast<uint64_t>(both);
}

// Returns the number of set bits in a row from bit `at`, up to the longest match.
HWY_INLINE size_t run_length(const uint64_t* marks, size_t at) {
  size_t length = 0;
  uint64_t gaps = ~marks[at / 64] >> (at % 64);
  while (gaps == 0 && length < codecs::longest_match) {
    length += 64 - (at + length) % 64;
    gaps = ~marks[(at + length) / 64];
  }
  return std::min<size_t>(length + std::countr_zero(gaps), codecs::longest_match);
}

// Copies the bytes from `at` to `end` as literals, and returns the end of the tokens.
HWY_INLINE Token* add_literals(Text text, size_t at, size_t end, Token* tokens) {
  const hn::CappedTag<Token, 32> wide;
  const hn::Rebind<std::uint8_t, decltype(wide)> narrow;
  if (end + hn::Lanes(wide) > text.size())
    return std::copy(text.data() + at, text.data() + end, tokens);
  size_t k = 0;
  do {
    hn::StoreU(hn::PromoteTo(wide, hn::LoadU(narrow, &text[at + k])), wide, tokens + k);
    k += hn::Lanes(wide);
  } while (k < end - at);
  return tokens + (end - at);
}

// Matches the runs that repeat the previous cell or the row above. Returns the end of the tokens.
Token* tokens_by_runs(Text text, Deflater::Work& work, Token* tokens) {
  // A shorter run costs no more as literals. The row above takes more bits to point to.
  constexpr int shortest_of_previous = 4;
  constexpr int shortest_of_above = 12;
  mark_repeats(text, work.step, work.like_previous);
  mark_repeats(text, work.row_bytes, work.like_above);
  const uint64_t* previous = work.like_previous.data();
  const uint64_t* above = work.like_above.data();
  size_t done = 0;
  for (size_t word = 0; 64 * word < text.size(); word = std::max(word + 1, done / 64)) {
    const uint64_t of_previous = run_starts(previous + word, shortest_of_previous);
    const uint64_t of_above = run_starts(above + word, shortest_of_above);
    const auto not_done = [&] {
      return done >= 64 * word + 64 ? 0 : ~uint64_t{0} << (std::max(done, 64 * word) % 64);
    };
    for (uint64_t starts = 0; (starts = (of_previous | of_above) & not_done()) != 0;) {
      const int bit = std::countr_zero(starts);
      const size_t at = 64 * word + bit;
      const size_t back = run_length(previous, at);
      const size_t up = run_length(above, at);
      const bool goes_up = ((of_above >> bit & 1U) != 0) & (up > back + 4);
      const size_t length = goes_up ? up : back;
      tokens = add_literals(text, done, at, tokens);
      *tokens++ = static_cast<Token>(length_tokens + length);
      *tokens++ = distance_tokens + (goes_up ? 1 : 0);
      done = at + length;
    }
  }
  return add_literals(text, done, text.size(), tokens);
}

// Matches earlier cells that have the same four bytes, as the slopes of whole-number heights often
// do. Returns the end of the tokens.
Token* tokens_by_hash(Text text, Deflater::Work& work, Token* tokens) {
  constexpr unsigned hash_bits = 13;
  work.latest.assign(size_t{1} << hash_bits, 0);
  uint32_t* latest = work.latest.data();
  const std::uint8_t* bytes = text.data();
  size_t at = 0;
  while (at + 8 <= text.size()) {
    const auto cell = load<uint32_t>(bytes + at);
    const size_t from =
        std::exchange(latest[cell * 0x9E3779B1U >> (32 - hash_bits)], static_cast<uint32_t>(at));
    const uint64_t differs = (load<uint64_t>(bytes + from) ^ load<uint64_t>(bytes + at)) |
                             uint64_t{at - from - 1 >= codecs::farthest_match};
    size_t length = 4;
    if (HWY_UNLIKELY(differs == 0)) {
      const size_t most = std::min<size_t>(256, (text.size() - at) / 4 * 4);
      length = 8;
      while (length < most &&
             load<uint32_t>(bytes + from + length) == load<uint32_t>(bytes + at + length))
        length += 4;
    }
    // Both forms are made and one is chosen by a mask, since a branch would be unpredictable.
    const uint64_t halves = (uint64_t{cell} << 16U | cell) & 0x0000FFFF0000FFFFU;
    const uint64_t as_literals = (halves << 8U | halves) & 0x00FF00FF00FF00FFU;
    const uint64_t as_match = (length_tokens + length) | (distance_tokens + (at - from) / 4 - 1)
                                                             << 16U;
    const uint64_t is_match = -uint64_t{static_cast<uint32_t>(differs) == 0};
    const uint64_t chosen = (as_match & is_match) | (as_literals & ~is_match);
    std::memcpy(tokens, &chosen, sizeof chosen);
    tokens += 4 - (2 & is_match);
    at += length;
  }
  return add_literals(text, at, text.size(), tokens);
}

// The hash table is used only if it saves many tokens in a sample from the middle of the block.
bool hashing_pays(Text text, Deflater::Work& work) {
  if (work.step != 4) return false;
  const size_t size = std::min(text.size(), std::max<size_t>(text.size() / 16, 16384));
  const Text sample =
      text.subspan((text.size() - size) / 2 / work.row_bytes * work.row_bytes, size);
  Token* const first = work.tokens.data();
  const auto by_runs = tokens_by_runs(sample, work, first) - first;
  return tokens_by_hash(sample, work, first) - first < by_runs - by_runs / 32;
}

// Builds the codes, and leaves each token's codeword in `by_token`, above five bits for its length.
void make_codes(std::span<const Token> tokens, bool by_hash, Deflater::Work& work) {
  std::vector<uint32_t>& table = work.by_token;
  const auto for_each_token = [&](auto literal, auto length, auto distance) {
    for (size_t k = 0; k < 256; ++k) literal(static_cast<int>(k), table[k]);
    for (size_t k = 256; k < distance_tokens; ++k)
      length(static_cast<int>(k - length_tokens), table[k]);
    for (size_t k = 0; distance_tokens + k < table.size(); ++k) {
      const size_t bytes = by_hash ? 4 * (k + 1) : k == 0 ? work.step : work.row_bytes;
      if (bytes <= codecs::farthest_match)
        distance(static_cast<int>(bytes), table[distance_tokens + k]);
    }
  };
  // Of many tokens only a sample is counted, and then every token needs a codeword.
  const size_t stride = tokens.size() > 100'000 ? 11 : tokens.size() > 15'000 ? 5 : 1;
  table.assign(distance_tokens + (by_hash ? cell_distances : 2), 0);
  for (size_t k = 0; k < tokens.size(); k += stride) ++table[tokens[k]];
  const auto times = [&](uint32_t seen) {
    return static_cast<uint32_t>(seen * stride + (stride > 1 ? 1 : 0));
  };

  codecs::DeflateCodes& codes = work.codes;
  const teams::HostTeam<1> alone;
  codes.clear(alone);
  for_each_token([&](int byte, uint32_t seen) { codes.count_literal(byte, times(seen)); },
                 [&](int length, uint32_t seen) { codes.count_length(length, times(seen)); },
                 [&](int distance, uint32_t seen) { codes.count_distance(distance, times(seen)); });
  codes.build(alone);
  const auto into = [](uint32_t& entry) {
    return [&entry](uint32_t bits, uint32_t count) { entry = bits << 5U | count; };
  };
  for_each_token([&](int byte, uint32_t& entry) { codes.put_literal(byte, into(entry)); },
                 [&](int length, uint32_t& entry) { codes.put_length(length, into(entry)); },
                 [&](int distance, uint32_t& entry) { codes.put_distance(distance, into(entry)); });
}

class BitSink {
 public:
  explicit BitSink(std::uint8_t* first) : next_(first) {}

  // At most 56 bits may be added between two flushes.
  HWY_INLINE void add(uint64_t bits, uint64_t count) {
    held_ |= bits << count_;
    count_ += count;
  }

  // Writes eight bytes, of which the later ones will be written again.
  HWY_INLINE void flush() {
    std::memcpy(next_, &held_, sizeof held_);
    next_ += count_ / 8;
    held_ >>= count_ & 56U;
    count_ &= 7U;
  }

  [[nodiscard]] std::uint8_t* end() const { return next_ + (count_ + 7) / 8; }

 private:
  std::uint8_t* next_;
  uint64_t held_ = 0;
  uint64_t count_ = 0;
};

// Writes the zlib stream without its checksum, and returns its end.
HWY_FLATTEN std::uint8_t* write_block(Text text, Deflater::Work& work, std::uint8_t* out) {
  work.tokens.resize(text.size() + spare_tokens);
  const bool by_hash = hashing_pays(text, work);
  const Token* next = work.tokens.data();
  const Token* const end =
      (by_hash ? tokens_by_hash : tokens_by_runs)(text, work, work.tokens.data());
  make_codes({next, end}, by_hash, work);

  BitSink sink(out);
  const auto put = [&](uint64_t bits, uint64_t count) HWY_ATTR {
    sink.add(bits, count);
    sink.flush();
  };
  const uint32_t* table = work.by_token.data();
  // Joining the codewords in pairs keeps the chain of dependent steps short.
  const auto pair_at = [&](const Token* two) HWY_ATTR {
    const uint64_t a = table[two[0]];
    const uint64_t b = table[two[1]];
    return std::pair{a >> 5U | (b >> 5U) << (a & 31U), (a & 31U) + (b & 31U)};
  };
  work.codes.put_header(put);
  for (; end - next >= 4; next += 4) {
    const auto [first, first_count] = pair_at(next);
    const auto [second, second_count] = pair_at(next + 2);
    if (HWY_LIKELY(first_count + second_count <= 56)) {
      put(first | second << first_count, first_count + second_count);
    } else {
      put(first, first_count);
      put(second, second_count);
    }
  }
  for (; next < end; ++next) put(table[*next] >> 5U, table[*next] & 31U);
  work.codes.put_literal(codecs::end_of_block, put);
  return sink.end();
}

}  // namespace clino::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clino {
namespace {

// Writes the stream again in blocks that are not compressed, and returns its end.
std::uint8_t* write_stored(std::span<const std::uint8_t> text, std::uint8_t* stream) {
  std::uint8_t* out = stream + 2;  // the zlib header stays
  do {
    const auto size = static_cast<std::uint16_t>(std::min<std::size_t>(text.size(), 0xFFFF));
    const std::array<std::uint16_t, 2> lengths{size, static_cast<std::uint16_t>(~size)};
    *out++ = size == text.size() ? 1 : 0;
    std::memcpy(out, lengths.data(), sizeof lengths);
    out = std::copy_n(text.begin(), size, out + sizeof lengths);
    text = text.subspan(size);
  } while (!text.empty());
  return out;
}

}  // namespace

HWY_EXPORT(write_block);

Deflater::Deflater(std::size_t row_bytes, std::size_t step) : work_{row_bytes, step} {}

std::span<const std::byte> Deflater::compress(std::span<const std::byte> plain,
                                              std::vector<std::byte>& storage) {
  const std::span text(reinterpret_cast<const std::uint8_t*>(plain.data()), plain.size());
  // No byte takes more bits than the longest codeword has.
  storage.resize(std::max(storage.size(), text.size() * codecs::DeflateCodes::longest / 8 + 1024));
  auto* const stream = reinterpret_cast<std::uint8_t*>(storage.data());
  std::uint8_t* end = HWY_DYNAMIC_DISPATCH(write_block)(text, work_, stream);
  if (end - stream > std::ssize(text) + 7) end = write_stored(text, stream);
  const std::uint32_t checksum = libdeflate_adler32(1, text.data(), text.size());
  for (int shift = 24; shift >= 0; shift -= 8)
    *end++ = static_cast<std::uint8_t>(checksum >> shift);
  return {storage.data(), static_cast<std::size_t>(end - stream)};
}

}  // namespace clino
#endif

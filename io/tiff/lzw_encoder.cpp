#include "io/tiff/lzw_encoder.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "core/codecs/lzw_format.hpp"

namespace clino {
namespace {

// The strings in a full segment. With its clear code it is as long as libtiff's, which every reader
// accepts.
constexpr std::ptrdiff_t strings_per_segment = lzw::most_codes - 2;

// One part of a block, on its way to becoming codes.
struct LzwPart {
  const std::byte* next;
  LzwEncoder::Table* table;
  std::uint16_t* code;  // where the next one goes
  std::uint32_t entry = lzw::first_entry;
  std::uint32_t string = 0;  // the code of the bytes that are matched so far

  // Each byte adds at most one entry, so this many can be taken before the table needs a look.
  std::ptrdiff_t room() {
    if (entry == lzw::first_entry + strings_per_segment) {
      table->fill(0);
      entry = lzw::first_entry;
    }
    return lzw::first_entry + strings_per_segment - entry;
  }

  void take_byte() {
    const auto byte = std::to_integer<std::uint32_t>(*next++);
    const std::uint32_t key = string << 20U | byte << 12U;
    std::uint32_t& slot = (*table)[(string ^ byte * 0x9E3779B1U >> 16U) % table->size()];
    const std::uint32_t held = slot;
    const std::uint32_t found = held ^ key;
    const std::uint32_t is_known = -std::uint32_t{found - 1 < 4095};  // an empty slot gives 0
    slot = (held & is_known) | ((key | entry) & ~is_known);
    *code = static_cast<std::uint16_t>(string);
    code += is_known + 1;
    entry += is_known + 1;
    string = (found & is_known) | (byte & ~is_known);
  }
};

class CodeSink {
 public:
  explicit CodeSink(std::byte* first) : next_(first) {}

  // Writes eight bytes, of which the later ones will be written again.
  void put(std::uint64_t bits, int count) {
    held_ = held_ << count | bits;
    count_ += count;
    const std::uint64_t word = __builtin_bswap64(held_ << (64 - count_));
    std::memcpy(next_, &word, sizeof word);
    next_ += count_ / 8;
    count_ %= 8;
  }

  void put_segment(std::span<const std::uint16_t> codes, int last) {
    std::size_t k = 0;
    for (int width = lzw::narrowest; width <= lzw::widest; ++width) {
      const auto end = std::min<std::size_t>(codes.size(), (1 << width) - lzw::first_entry);
      for (; k + 4 <= end; k += 4) {
        const std::uint64_t two = codes[k] << width | codes[k + 1];
        put(two << 2 * width | static_cast<std::uint64_t>(codes[k + 2] << width | codes[k + 3]),
            4 * width);
      }
      for (; k < end; ++k) put(codes[k], width);
    }
    put(last, lzw::width_of_code(static_cast<int>(k)));
  }

  [[nodiscard]] std::byte* end() const { return next_ + (count_ + 7) / 8; }

 private:
  std::byte* next_;
  std::uint64_t held_ = 0;
  int count_ = 0;
};

}  // namespace

template <std::size_t Parts>
std::byte* LzwEncoder::write(std::span<const std::byte> plain, std::byte* out) {
  const std::size_t share = plain.size() / Parts;
  std::array<LzwPart, Parts> all{};
  const auto each = [&](auto action) {  // unrolled, so that the parts stay in registers
    [&]<std::size_t... K>(std::index_sequence<K...>) {
      (action(all[K], K), ...);
    }(std::make_index_sequence<Parts>());
  };
  each([&](LzwPart& part, std::size_t k) {
    tables_[k].fill(0);
    part = {&plain[k * share] + 1, &tables_[k], &codes_[k * share]};
    part.string = std::to_integer<std::uint32_t>(plain[k * share]);
  });
  for (auto left = static_cast<std::ptrdiff_t>(share) - 1; left > 0;) {
    std::ptrdiff_t count = left;
    each([&](LzwPart& part, std::size_t) { count = std::min(count, part.room()); });
    for (left -= count; count > 0; --count)
      each([](LzwPart& part, std::size_t) { part.take_byte(); });
  }
  for (LzwPart& last = all.back(); last.next < plain.data() + plain.size() && last.room() > 0;)
    last.take_byte();

  CodeSink sink(out);
  sink.put(lzw::clear_code, lzw::narrowest);
  each([&](LzwPart& part, std::size_t k) {
    *part.code++ = static_cast<std::uint16_t>(part.string);
    for (std::span<const std::uint16_t> codes(&codes_[k * share], part.code); !codes.empty();) {
      const auto count = std::min<std::size_t>(codes.size(), strings_per_segment);
      const bool is_last = k + 1 == Parts && count == codes.size();
      sink.put_segment(codes.first(count), is_last ? lzw::end_code : lzw::clear_code);
      codes = codes.subspan(count);
    }
  });
  return sink.end();
}

std::span<const std::byte> LzwEncoder::compress(std::span<const std::byte> plain,
                                                std::vector<std::byte>& storage) {
  if (plain.empty()) return {};
  codes_.resize(plain.size());
  storage.resize(std::max(storage.size(), plain.size() / 2 * 3 + plain.size() / 1024 + 32));
  // Each part starts with an empty table, which costs too much if a part has only a few codes.
  constexpr std::size_t least_for_parts = 1 << 17;
  const std::byte* end = plain.size() < least_for_parts ? write<1>(plain, storage.data())
                                                        : write<parts>(plain, storage.data());
  return {storage.data(), end};
}

}  // namespace clino

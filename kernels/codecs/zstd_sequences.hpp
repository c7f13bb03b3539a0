#pragma once

#include "kernels/codecs/zstd_codes.hpp"

namespace clino::codecs {

// A Zstandard sequence: a number of literals to copy, followed by a match.
struct Sequence {
  int literals;
  int length;
  std::uint32_t distance;
};

// Reads the sequences section of a Zstandard block, on a single thread.
class SequenceReader {
 public:
  // The reader's position in a block. It is separate from the tables, so that a GPU can keep a copy
  // in registers.
  struct Place {
    BackwardBits bits;
    int left;
    int literals_state;
    int distance_state;
    int length_state;
    std::uint32_t recent[3];  // the repeat offsets, which carry over from block to block
  };

  CLINO_TEAMWORK void start_frame(Place& place) {
    literals_.clear();
    distances_.clear();
    lengths_.clear();
    place.recent[0] = 1;
    place.recent[1] = 4;
    place.recent[2] = 8;
  }

  CLINO_TEAMWORK bool start_block(Bytes bytes, Place& place) {
    const auto first = static_cast<int>(bytes.take_number(1));
    place.left = first < 128   ? first
                 : first < 255 ? (first - 128) * 256 + static_cast<int>(bytes.take_number(1))
                               : 0x7F00 + static_cast<int>(bytes.take_number(2));
    if (place.left == 0) return first == 0 && bytes.size == 0;
    const auto modes = static_cast<int>(bytes.take_number(1));
    if (modes % 4 != 0 ||
        !choose(literals_, modes >> 6, bytes, 36, "43222222222221112222222223211111----", 6) ||
        !choose(distances_, modes >> 4 & 3, bytes, 32, "111111222111111111111111-----", 5) ||
        !choose(lengths_, modes >> 2 & 3, bytes, 53,
                "1432222221111111111111111111111111111111111111-------", 6))
      return false;
    place.bits = BackwardBits(bytes);
    place.literals_state = literals_.first_state(place.bits);
    place.distance_state = distances_.first_state(place.bits);
    place.length_state = lengths_.first_state(place.bits);
    return place.bits.left() >= 0;
  }

  // Decodes the next sequence. Its distance is 0 if the stream is damaged.
  CLINO_TEAMWORK Sequence next(Place& place) const {
    BackwardBits& bits = place.bits;
    const int distance_bits = distances_.symbol(place.distance_state);
    const std::uint32_t code = (1U << distance_bits) + bits.read(distance_bits);
    Sequence sequence{};
    sequence.length = read_length(lengths_.symbol(place.length_state), bits);
    sequence.literals = read_literals(literals_.symbol(place.literals_state), bits);

    // Codes 1 to 3 select a repeat offset. The choice shifts by one if there are no literals.
    auto& [first, second, third] = place.recent;
    const std::uint32_t rank = code > 3 ? 4 : code - (sequence.literals > 0 ? 1 : 0);
    sequence.distance = rank == 4   ? code - 3
                        : rank == 3 ? first - 1
                        : rank == 2 ? third
                        : rank == 1 ? second
                                    : first;
    if (rank > 1) third = second;
    if (rank > 0) second = first;
    first = sequence.distance;

    if (--place.left > 0) {
      literals_.advance(place.literals_state, bits);
      lengths_.advance(place.length_state, bits);
      distances_.advance(place.distance_state, bits);
    }
    if (place.left > 0 ? bits.left() < 0 : bits.left() != 0) sequence.distance = 0;
    return sequence;
  }

 private:
  template <class Table>
  CLINO_TEAMWORK static bool choose(Table& table, int mode, Bytes& bytes, int symbols,
                                    const char* usual_shares, int usual_bits) {
    if (mode == 0) table.set_shares(usual_shares, usual_bits);
    if (mode == 1) {
      const auto symbol = static_cast<int>(bytes.take_number(1));
      if (symbol >= symbols) return false;
      table.set_single(symbol);
    }
    return mode == 2 ? table.read(bytes, symbols) : table.ready();
  }

  // Decodes a length whose symbol lies between the small symbols, which have no extra bits, and the
  // large ones, whose ranges double. Here each range starts where the previous one ended. `widths`
  // lists the ranges' numbers of extra bits as hexadecimal digits, from the right.
  CLINO_TEAMWORK static int read_mid_range_length(int base, int place, std::uint64_t widths,
                                                  BackwardBits& bits) {
    for (; place > 0; --place, widths >>= 4U) base += 1 << (widths & 15U);
    return base + static_cast<int>(bits.read(static_cast<int>(widths & 15U)));
  }

  CLINO_TEAMWORK static int read_literals(int symbol, BackwardBits& bits) {
    if (symbol < 16) return symbol;
    if (symbol < 25) return read_mid_range_length(16, symbol - 16, 0x433221111, bits);
    return (1 << (symbol - 19)) + static_cast<int>(bits.read(symbol - 19));
  }

  CLINO_TEAMWORK static int read_length(int symbol, BackwardBits& bits) {
    if (symbol < 32) return 3 + symbol;
    if (symbol < 43) return read_mid_range_length(35, symbol - 32, 0x54433221111, bits);
    return 3 + (1 << (symbol - 36)) + static_cast<int>(bits.read(symbol - 36));
  }

  FseTable<9> literals_;
  FseTable<8> distances_;
  FseTable<9> lengths_;
};

}  // namespace clino::codecs

#pragma once

// The entropy codes of Zstandard (RFC 8878). Each table is built, and each stream decoded, by a
// single thread.

#include "core/codecs/bits.hpp"

namespace clino::codecs {

// A bounds-checked span of input that is consumed from the front.
struct Bytes {
  const Byte* data;
  int size;  // negative after an attempt to take more bytes than remain

  CLINO_TEAMWORK Bytes take(int count) {
    const Bytes taken{data, count <= size ? count : -1};
    if (count <= size) data += count;
    size = count <= size ? size - count : -1;
    return taken;
  }

  CLINO_TEAMWORK std::uint64_t take_number(int count) {
    const Bytes taken = take(count);
    return little_endian(taken.data, taken.size);
  }
};

// Reads a bit stream from its end towards its start. Reading beyond the start yields zeros.
class BackwardBits {
 public:
  BackwardBits() = default;

  // The highest set bit of the last byte marks the stream's end. Without it, left() is negative.
  CLINO_TEAMWORK explicit BackwardBits(Bytes bytes)
      : data_(bytes.data), unread_(bytes.size), held_(0), count_(0), left_(-1) {
    if (bytes.size <= 0 || bytes.data[bytes.size - 1] == 0) return;
    left_ = 8 * bytes.size;
    read(8 - highest_bit(bytes.data[bytes.size - 1]));
  }

  // Returns the next `bits` bits, at most 31, without consuming them.
  CLINO_TEAMWORK std::uint32_t peek(int bits) {
    if (count_ < 32) {
      std::uint64_t more = 0;
      for (int k = 1; k <= 4; ++k) more = more << 8U | (k <= unread_ ? data_[unread_ - k] : 0);
      held_ |= more << (32 - count_);
      count_ += 32;
      unread_ -= 4;
    }
    return held_ >> 1U >> (63 - bits);
  }

  CLINO_TEAMWORK void skip(int bits) {
    held_ <<= bits;
    count_ -= bits;
    left_ -= bits;
  }

  CLINO_TEAMWORK std::uint32_t read(int bits) {
    const std::uint32_t value = peek(bits);
    skip(bits);
    return value;
  }

  // Returns the number of unread bits, which is negative if more were read than the stream holds.
  [[nodiscard]] CLINO_TEAMWORK int left() const { return left_; }

 private:
  const Byte* data_;
  int unread_;
  std::uint64_t held_;  // buffered bits, with the next one at the top
  int count_;
  int left_;
};

// The decoding table of a Finite State Entropy (FSE) code.
template <int MostBits>
class FseTable {
 public:
  static constexpr int most_symbols = 53;

  CLINO_TEAMWORK void clear() { bits_ = -1; }
  [[nodiscard]] CLINO_TEAMWORK bool ready() const { return bits_ >= 0; }

  CLINO_TEAMWORK void set_single(int symbol) {
    bits_ = 0;
    states_[0] = {static_cast<Byte>(symbol), 0, 0};
  }

  // Builds a table of 2^bits states from a predefined distribution. `shares` has a character for
  // each symbol: a digit for its number of states, or '-' for the probability "less than 1".
  CLINO_TEAMWORK void set_shares(const char* shares, int bits) {
    int symbols = 0;
    for (; shares[symbols] != 0; ++symbols)
      shares_[symbols] =
          static_cast<std::int16_t>(shares[symbols] == '-' ? -1 : shares[symbols] - '0');
    build(symbols, bits);
  }

  // Builds the table from the description at the front of `bytes`, which it consumes. Returns false
  // if the description is invalid or has more than `most` symbols.
  CLINO_TEAMWORK bool read(Bytes& bytes, int most) {
    int at = 0;
    const auto peek = [&](int count) {
      const int first = at / 8;
      const int there = std::min(bytes.size - first, 3);
      return there <= 0 ? 0
                        : static_cast<int>(low_bits(
                              little_endian(bytes.data + first, there) >> (at % 8), count));
    };
    const int bits = 5 + peek(4);
    at += 4;
    if (bits > MostBits) return false;
    int symbols = 0;
    for (int left = 1 << bits; left > 0;) {
      if (symbols >= most) return false;
      const int width = highest_bit(left + 1) + 1;
      // Values below this are stored in one bit fewer.
      const int short_values = (1 << width) - 2 - left;
      int value = peek(width - 1);
      if (value < short_values) {
        at += width - 1;
      } else {
        value = peek(width);
        if (value >= 1 << (width - 1)) value -= short_values;
        at += width;
      }
      shares_[symbols++] = static_cast<std::int16_t>(value - 1);
      left -= value == 0 ? 1 : value - 1;
      for (int zeros = value == 1 ? 3 : 0; zeros == 3; at += 2) {
        zeros = peek(2);
        if (symbols + zeros >= most) return false;
        for (int k = 0; k < zeros; ++k) shares_[symbols++] = 0;
      }
    }
    build(symbols, bits);
    return bytes.take((at + 7) / 8).size >= 0;
  }

  CLINO_TEAMWORK int first_state(BackwardBits& bits) const {
    return static_cast<int>(bits.read(bits_));
  }
  [[nodiscard]] CLINO_TEAMWORK int symbol(int state) const { return states_[state].symbol; }
  CLINO_TEAMWORK void advance(int& state, BackwardBits& bits) const {
    const State now = states_[state];
    state = now.next + static_cast<int>(bits.read(now.bits));
  }

 private:
  struct alignas(4) State {
    Byte symbol;
    Byte bits;
    std::uint16_t next;
  };

  CLINO_TEAMWORK void build(int symbols, int bits) {
    bits_ = bits;
    const int size = 1 << bits;
    int end = size;  // the rarest symbols take the last states
    for (int symbol = 0; symbol < symbols; ++symbol) {
      if (shares_[symbol] < 0) states_[--end].symbol = symbol;
    }
    int at = 0;
    for (int symbol = 0; symbol < symbols; ++symbol) {
      for (int k = 0; k < shares_[symbol]; ++k) {
        states_[at].symbol = symbol;
        do at = (at + size / 2 + size / 8 + 3) & (size - 1);
        while (at >= end);
      }
      if (shares_[symbol] < 0) shares_[symbol] = 1;
    }
    for (int k = 0; k < size; ++k) {
      const int number = shares_[states_[k].symbol]++;
      states_[k].bits = bits - highest_bit(number);
      states_[k].next = (number << states_[k].bits) - size;
    }
  }

  State states_[1 << MostBits];
  std::int16_t shares_[most_symbols];
  int bits_;
};

// The Huffman code for a block's literals.
class LiteralHuffmanCode {
 public:
  CLINO_TEAMWORK void clear() { bits_ = 0; }
  [[nodiscard]] CLINO_TEAMWORK bool ready() const { return bits_ > 0; }

  // Builds the table from the tree description at the front of `bytes`, which it consumes. Returns
  // false if the description is invalid.
  CLINO_TEAMWORK bool read(Bytes& bytes) {
    const int count = read_weights(bytes);
    int places[most_bits + 2] = {};
    int sum = 0;
    for (int k = 0; k < count; ++k) sum += 1 << weights_[k] >> 1;
    if (sum == 0) return false;
    // The last symbol's weight is not stored. It is whatever brings the sum to a power of two.
    bits_ = highest_bit(sum) + 1;
    const int rest = (1 << bits_) - sum;
    if (bits_ > most_bits || (rest & (rest - 1)) != 0) return false;
    weights_[count] = highest_bit(rest) + 1;
    for (int k = 0; k <= count; ++k) places[weights_[k] + 1] += 1 << weights_[k] >> 1;
    if (places[2] < 2) return false;
    for (int weight = 1; weight <= most_bits; ++weight) places[weight + 1] += places[weight];
    for (int symbol = 0; symbol <= count; ++symbol) {
      const int weight = weights_[symbol];
      for (int k = 0; k < 1 << weight >> 1; ++k)
        table_[places[weight]++] = symbol << 8 | (bits_ + 1 - weight);
    }
    return true;
  }

  CLINO_TEAMWORK bool decode(Bytes stream, Byte* out, int count) const {
    BackwardBits bits(stream);
    const int width = bits_;
    for (int k = 0; k < count; ++k) {
      const int entry = table_[bits.peek(width)];
      out[k] = entry >> 8;
      bits.skip(entry & 255);
    }
    return bits.left() == 0;
  }

 private:
  static constexpr int most_bits = 11;

  // Reads the symbols' weights into `weights_`. Returns their number, or 0 if they are invalid.
  CLINO_TEAMWORK int read_weights(Bytes& bytes) {
    const auto head = static_cast<int>(bytes.take_number(1));
    if (head >= 128) {
      const int count = head - 127;
      const Bytes packed = bytes.take((count + 1) / 2);
      for (int k = 0; k < count && packed.size > 0; ++k)
        weights_[k] = packed.data[k / 2] >> (k % 2 == 0 ? 4 : 0) & 15;
      return packed.size > 0 ? count : 0;
    }
    Bytes packed = bytes.take(head);
    if (!weight_code_.read(packed, most_bits + 1)) return 0;
    BackwardBits bits(packed);
    int states[2] = {};  // two interleaved FSE states, which alternate until the bits run out
    for (int& state : states) state = weight_code_.first_state(bits);
    for (int count = 0; bits.left() >= 0 && count < 254; ++count) {
      weights_[count] = weight_code_.symbol(states[count % 2]);
      weights_[count + 1] = weight_code_.symbol(states[1 - count % 2]);
      weight_code_.advance(states[count % 2], bits);
      if (bits.left() < 0) return count + 2;
    }
    return 0;
  }

  std::uint16_t table_[1 << most_bits];
  Byte weights_[256];
  FseTable<6> weight_code_;
  int bits_;
};

}  // namespace clino::codecs

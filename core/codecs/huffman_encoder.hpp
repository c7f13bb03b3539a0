#pragma once

#include "core/codecs/deflate_format.hpp"

namespace clino::codecs {

// Builds a canonical Huffman code with codewords of at most `Longest` bits. Call clear(), add the
// symbols' frequencies to `counts`, and then call build() to fill in `lengths` and `codes`.
template <int Symbols, int Longest>
class HuffmanEncoder {
 public:
  std::uint32_t counts[Symbols];
  Byte lengths[Symbols];
  std::uint16_t codes[Symbols];  // bit-reversed, so that a codeword's first bit is the lowest

  template <class Team>
  CLINO_TEAMWORK void clear(Team team) {
    // Some decoders refuse a code with fewer than two symbols.
    parallel_for(team, Symbols, [&](int symbol) { counts[symbol] = symbol < 2 ? 1 : 0; });
  }

  template <class Team>
  CLINO_TEAMWORK void build(Team team) {
    parallel_for(team, Symbols, [&](int symbol) {
      const std::uint32_t own = counts[symbol];
      lengths[symbol] = 0;
      codes[symbol] = 0;
      if (own == 0) return;
      int place = 0;
      for (int other = 0; other < Symbols; ++other) place += counts[other] < own + (other < symbol);
      symbols_by_count_[place] = symbol;
    });
    one(team, [&] {
      int unused = 0;
      for (const std::uint32_t count : counts) unused += count == 0;
      // Limit the code's length by putting a floor under the counts, and doubling the floor until
      // the tree is shallow enough.
      std::uint32_t least = 1;
      while (!grow_tree(symbols_by_count_ + unused, Symbols - unused, least)) least *= 2;
    });
    // Codewords of one length are consecutive, in the order of their symbols. Each length starts
    // where the shorter ones end.
    parallel_for(team, Longest, [&](int shorter) {
      std::uint32_t code = 0;
      for (const int length : lengths)
        code += length > 0 && length <= shorter ? 2U << (shorter - length) : 0;
      for (int symbol = 0; symbol < Symbols; ++symbol) {
        if (lengths[symbol] == shorter + 1) codes[symbol] = reversed(code++) >> (31 - shorter);
      }
    });
  }

  // Returns how many code lengths the block's header must list. Trailing zeros are left out.
  [[nodiscard]] CLINO_TEAMWORK int listed() const {
    int count = Symbols;
    while (lengths[count - 1] == 0) --count;
    return count;
  }

 private:
  // Huffman's algorithm by the two-queue method: `leaves` is sorted by weight, and internal nodes
  // ("forks") are created in order of weight, so no heap is needed. Counts below `least` are
  // treated as `least`. Sets `lengths`, or returns false if a codeword would be too long.
  CLINO_TEAMWORK bool grow_tree(const std::uint16_t* leaves, int count, std::uint32_t least) {
    int leaf = 0;
    int fork = 0;
    for (int made = 0; made < count - 1; ++made) {
      std::uint32_t weight = 0;
      for (int side = 0; side < 2; ++side) {
        const std::uint32_t of_leaf = leaf < count ? std::max(counts[leaves[leaf]], least) : ~0U;
        const bool take_fork = fork < made && fork_weight_[fork] < of_leaf;
        weight += take_fork ? fork_weight_[fork] : of_leaf;
        (take_fork ? fork_parent_[fork++] : leaf_parent_[leaf++]) = made;
      }
      fork_weight_[made] = weight;
    }
    std::uint32_t* depth = fork_weight_;
    depth[count - 2] = 0;
    for (int k = count - 3; k >= 0; --k) depth[k] = depth[fork_parent_[k]] + 1;
    if (depth[0] >= Longest) return false;
    for (int k = 0; k < count; ++k) lengths[leaves[k]] = depth[leaf_parent_[k]] + 1;
    return true;
  }

  std::uint16_t symbols_by_count_[Symbols];
  std::uint16_t leaf_parent_[Symbols];
  std::uint16_t fork_parent_[Symbols];
  std::uint32_t fork_weight_[Symbols];
};

}  // namespace clino::codecs

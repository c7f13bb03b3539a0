#pragma once

// Team kernels that turn a file's compressed blocks into heights. StreamWork decompresses each
// block, and then RowWork converts each of its rows.

#include <cstring>

#include "core/fills.hpp"
#include "core/pipeline/stored.hpp"
#include "kernels/codecs/inflate.hpp"
#include "kernels/codecs/unlzw.hpp"
#include "kernels/codecs/unzstd.hpp"

namespace clino::codecs {

// Where a block's compressed ("stored") and decompressed ("plain") bytes lie in scratch memory.
struct PlacedBlock {
  Codec codec;  // Codec::none if the file has no bytes for the block, so all its cells are void
  Index stored_at;
  Index plain_at;
  int stored_size;
  int least;  // the fewest plain bytes allowed: rows past the raster's end may be missing
  int room;
};

// Flags for what was seen in a window's heights. They are clues to voids that the file does not
// declare, such as a fill value or a collar (a border of zeros round the data).
enum HeightFlag : std::uint32_t {
  has_zero = 1,
  has_low_ground = 2,
  has_high_ground = 4,
  has_step = 8,
  starts_with_fill = 16,
  is_doubtful = 32,
};

// The problems found while decoding a window. Both fields must start at zero.
struct DecodeProblems {
  std::uint32_t stream;  // not 0 if any block's stream was declined or is too short
  std::uint32_t signs;

  // Whether the CPU must decode the window again, either to report what is wrong with a stream or
  // to run the full checks on suspicious heights.
  [[nodiscard]] bool needs_the_cpu() const {
    const bool like_a_collar =
        (signs & (has_zero | has_low_ground | has_high_ground)) == (has_zero | has_high_ground);
    return stream != 0 || (signs & is_doubtful) != 0 || like_a_collar;
  }
};

// Decompresses the blocks whose codec is `Kind`, and skips the rest. Each item is one block.
template <class Decoder, Codec Kind>
struct StreamWork {
  static constexpr int team_size = Decoder::team_size;
  using Shared = Decoder;

  Byte* scratch;
  const PlacedBlock* blocks;
  DecodeProblems* trouble;

  template <class Team>
  CLINO_TEAMWORK void run(Team team, Decoder& decoder, Index item) const {
    const PlacedBlock block = blocks[item];
    if (block.codec != Kind) return;
    const int size = decoder.decode(
        team, {scratch + block.stored_at, block.stored_size, scratch + block.plain_at, block.room});
    if (size < block.least) one(team, [&] { atomic_or(trouble->stream, 1); });
  }
};

using InflateWork = StreamWork<TeamInflater, Codec::deflate>;
using UnlzwWork = StreamWork<TeamUnlzw, Codec::lzw>;
using UnzstdWork = StreamWork<TeamUnzstd, Codec::zstd>;

// Undoes the TIFF predictor, converts one layer's cells to heights, and writes them into the
// window. Void cells are not written, so earlier layers show through. Each item is one row of one
// block.
struct RowWork {
  static constexpr int team_size = 32;
  struct Shared {};

  const Byte* scratch;
  const PlacedBlock* blocks;  // this layer's blocks, row by row
  DecodeProblems* trouble;
  Size block;
  StoredCells format;
  Rect cells;
  HeightLimits limits;
  double scale;
  double offset;
  // The destination of the first cell of `cells`. Exactly one of these two pointers is null.
  float* floats;
  double* doubles;
  Index stride;

  [[nodiscard]] constexpr Index across() const {
    return ceil_div(cells.right(), block.width) - cells.x / block.width;
  }
  [[nodiscard]] constexpr Index items() const { return across() * cells.height; }

  template <class Team>
  CLINO_TEAMWORK void run(Team team, Shared& /*shared*/, Index item) const {
    const Index column = item % across();
    const Index y = cells.y + item / across();
    const PlacedBlock placed =
        blocks[(y / block.height - cells.y / block.height) * across() + column];
    if (placed.codec == Codec::none || trouble->stream != 0) return;
    const auto width = static_cast<int>(block.width);
    const Byte* row = scratch + placed.plain_at + y % block.height * width * format.bytes;
    // The block's left edge, relative to `cells`.
    const Index left = (cells.x / width + column) * width - cells.x;
    const Index first_out = (y - cells.y) * stride + left;
    const auto end = static_cast<int>(std::min<Index>(width, cells.width - left));

    // The floating-point predictor (3) differences each byte separately, so `add` must not carry
    // from one byte into the next.
    const std::uint64_t tops = format.predictor == 3 ? 0x8080808080808080 : 0;
    const auto add = [tops](std::uint64_t a, std::uint64_t b) {
      return ((a & ~tops) + (b & ~tops)) ^ ((a ^ b) & tops);
    };
    std::uint64_t carry = 0;
    if (format.predictor == 3) {  // each byte plane continues from the previous plane's end
      const std::uint64_t sums = total(
          team,
          [&](int member) {
            std::uint64_t sum = 0;
            for (int x = member; x < width; x += team_size) sum = add(sum, bits_of(row, x));
            return sum;
          },
          add);
      for (int plane = 1; plane < format.bytes; ++plane) carry = add(carry, sums >> (8 * plane));
    }
    std::uint32_t signs = 0;
    for (int first = 0; first < end; first += team_size) {
      const auto own = [&](int member) {
        return first + member < end ? bits_of(row, first + member) : 0;
      };
      const auto store = [&](int member, std::uint64_t before, std::uint64_t step) {
        const int x = first + member;
        if (x >= end || x + left < 0) return;
        const bool summed = format.predictor > 1;
        before = summed ? add(carry, before) : bits_of(row, std::max(x - 1, 0));
        const double height = height_of(summed ? add(before, step) : step);
        if (limits.apply) signs |= flags_of(x > 0 ? height_of(before) : NAN, height);
        floats != nullptr ? lay(height, floats[first_out + x])
                          : lay(height, doubles[first_out + x]);
      };
      carry = add(carry, team.scan(own, add, store));
    }
    if (limits.apply) report(team, signs);
  }

 private:
  [[nodiscard]] CLINO_TEAMWORK std::uint64_t bits_of(const Byte* row, int x) const {
    if (format.predictor != 3) return little_endian(row + Index{x} * format.bytes, format.bytes);
    std::uint64_t bits = 0;
    for (int plane = 0; plane < format.bytes; ++plane)
      bits = bits << 8U | row[plane * block.width + x];
    return bits;
  }

  // Converts a cell's bits to an unscaled height. Returns NaN for nodata, for the file's known fill
  // value, and for any value beyond `height_limit`.
  [[nodiscard]] CLINO_TEAMWORK double height_of(std::uint64_t bits) const {
    const int unused = 64 - 8 * format.bytes;
    double height = 0;
    if (format.number == StoredCells::Number::unsigned_integer) {
      height = static_cast<double>(bits << unused >> unused);
    } else if (format.number == StoredCells::Number::signed_integer) {
      height = static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
    } else if (format.bytes == sizeof(float)) {
      const auto low = static_cast<std::uint32_t>(bits);
      float single = 0;
      memcpy(&single, &low, sizeof single);
      height = single;
    } else {
      memcpy(&height, &bits, sizeof height);
    }
    return fabs(height - format.nodata) <= format.nodata_slack || height == limits.known_fill ||
                   !(fabs(height) <= height_limit)
               ? NAN
               : height;
  }

  // Returns the flags for a cell's height, given the height of the cell to its left (NaN if there
  // is none). It errs towards `is_doubtful`, because the source's checks on the CPU make the
  // decision.
  [[nodiscard]] CLINO_TEAMWORK std::uint32_t flags_of(double before, double height) const {
    if (height != height) return 0;
    const double size = fabs(height);
    const double step = fabs(height - before);
    const auto is_fill_beside_step = [&](double value) {
      return step > reach_of_fill(value) && is_usual_fill(static_cast<float>(value));
    };
    std::uint32_t signs = size == 0                                             ? has_zero
                          : size < limits.least_wall || limits.zeros_are_judged ? has_low_ground
                                                                                : has_high_ground;
    if (step > 0) signs |= has_step;
    if (before != before && is_usual_fill(static_cast<float>(height))) signs |= starts_with_fill;
    if (step > limits.least_wall && !limits.zeros_are_judged && (height == 0 || before == 0))
      signs |= is_doubtful;
    if (step > limits.low_ground && is_possible_fill(static_cast<float>(fmin(before, height))))
      signs |= is_doubtful;
    constexpr double least_reach = 249;
    if (size > limits.largest || (step > fmin(least_reach, limits.steepest_step) &&
                                  (limits.is_impossible_step(before, height) ||
                                   is_fill_beside_step(before) || is_fill_beside_step(height))))
      signs |= is_doubtful;
    return signs;
  }

  template <class Team>
  CLINO_TEAMWORK void report(Team team, std::uint32_t own) const {
    auto signs = static_cast<std::uint32_t>(total(
        team, [&](int) { return own; }, [](std::uint64_t a, std::uint64_t b) { return a | b; }));
    if ((signs & (starts_with_fill | has_step)) == starts_with_fill)
      signs |= is_doubtful;  // the row may hold nothing but a fill value
    one(team, [&] {
      if ((signs & ~trouble->signs) != 0) atomic_or(trouble->signs, signs);
    });
  }

  template <class Height>
  CLINO_TEAMWORK void lay(double height, Height& cell) const {
    if (height != height) return;
    cell = static_cast<Height>(height) * static_cast<Height>(scale) + static_cast<Height>(offset);
  }
};

}  // namespace clino::codecs

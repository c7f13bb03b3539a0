#pragma once

// How an output's cells become the blocks of a TIFF, whichever device encodes them.

#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>

#include "clino/options.hpp"
#include "core/grid.hpp"

namespace clino {

// How 2x2 cells are reduced to one cell of an overview.
enum class Reduction { none, average, average_direction, nearest };

// How values are scaled to the numbers that a file stores. Packing is a block's last step before
// its predictor, so overviews are made from the unpacked values.
struct Packing {
  CellType type = CellType::float32;
  double scale = 1;
  float nodata = 0;
  float full_circle = INFINITY;  // for directions: stored numbers from this up become 0 (north)

  [[nodiscard]] constexpr float lowest() const { return type == CellType::int16 ? -32768 : 0; }
  [[nodiscard]] constexpr float highest() const {
    return type == CellType::int16 ? 32767 : type == CellType::uint16 ? 65535 : 255;
  }

  // Scales a value and, for an integer type, rounds it to the nearest integer. Adding 2^52 + 2^51
  // pushes the fraction out of the double's mantissa.
  [[nodiscard]] constexpr float stored(float value) const {
    const double scaled = value / scale;
    const auto number =
        static_cast<float>(type == CellType::float32 ? scaled : (scaled + 0x1.8p52) - 0x1.8p52);
    return number >= full_circle ? 0 : number;
  }

  [[nodiscard]] constexpr bool holds(float number) const {
    return number != nodata &&
           (type == CellType::float32 || (number >= lowest() && number <= highest()));
  }
};

// How an output stores its cells.
struct CellFormat {
  bool bytes = false;  // true for whole numbers up to 255; false for Float32
  float nodata = -9999;
  bool nodata_tagged = true;
  float rounding_step = 0;  // a power of two, or 0
  Reduction reduction = Reduction::average;
  bool is_packed = false;  // if true, the type and nodata of `packing` override the fields above
  Packing packing;
  // 360 for a direction. A value that is rounded up to this is stored as 0.
  float full_circle = INFINITY;

  [[nodiscard]] constexpr CellType type() const {
    return is_packed ? packing.type : bytes ? CellType::byte : CellType::float32;
  }
  [[nodiscard]] constexpr bool is_integer() const { return type() != CellType::float32; }
  [[nodiscard]] constexpr Index cell_bytes() const {
    return type() == CellType::byte ? 1 : is_integer() ? 2 : 4;
  }
  [[nodiscard]] constexpr float stored_nodata() const {
    return is_packed ? packing.nodata : nodata;
  }
};

// The codecs after `lzw` are encoded by libtiff, and decoded by GDAL.
enum class Codec { none, deflate, zstd, lzw, lzma, packbits, lerc, lerc_deflate, lerc_zstd };

struct Compression {
  Codec codec = Codec::none;
  int predictor = 1;         // TIFF's: 1 none, 2 integer differences, 3 floating point
  std::optional<int> level;  // if unset, the fastest; higher levels barely shrink slope
  double max_error = 0;      // for LERC
};

struct BlockRules {
  Tiling blocks;
  Compression compression;
  std::optional<bool> sparse;  // see TiffLayout
  CellFormat cells;
};

struct EncodedBlock {
  Index index = 0;                   // row by row
  std::span<const std::byte> bytes;  // empty if the block is left out
  std::span<const float> reduced;    // its part of the next overview; empty if unwanted or void
};

// Larger blocks would be too few to keep a GPU busy. An explicit compression level must mean what
// it does in GDAL, so it is left to the CPU.
inline bool gpu_can_encode(const Compression& compression, Size block) {
  return compression.codec == Codec::deflate && !compression.level && block.cells() <= 1 << 20;
}

struct TallyRules;

// Describes all that a sink would do to a window, so that a GPU can do it instead.
struct Encoding {
  BlockRules rules;
  Rect window;
  const TallyRules* classes = nullptr;  // see ClassSink
  std::function<void(const EncodedBlock&)> store;
};

}  // namespace clino

#pragma once

// How an output's cells become the blocks of a TIFF, whichever device encodes them.

#include <cstddef>
#include <functional>
#include <optional>
#include <span>

#include "core/grid.hpp"

namespace clino {

// How two by two cells become one of an overview.
enum class Reduction { none, average, average_direction, nearest };

// How an output stores its cells.
struct CellFormat {
  bool bytes = false;  // else Float32
  float nodata = -9999;
  bool nodata_tagged = true;
  float rounding_step = 0;  // a power of two, or 0
  Reduction reduction = Reduction::average;

  [[nodiscard]] constexpr Index cell_bytes() const { return bytes ? 1 : sizeof(float); }
};

enum class Codec { none, deflate, zstd, lzw };

struct Compression {
  Codec codec = Codec::none;
  int predictor = 1;         // TIFF's: 1 none, 2 integer differences, 3 floating point
  std::optional<int> level;  // else the fastest: on slope, effort buys next to nothing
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
  std::span<const float> reduced;    // its part of the next overview; empty if not wanted or void
};

// Larger blocks would be too few to keep a GPU busy. A level means what it does in GDAL.
inline bool gpu_can_encode(const Compression& compression, Size block) {
  return compression.codec == Codec::deflate && !compression.level && block.cells() <= 1 << 20;
}

struct TallyRules;

// All that a sink would do to a window, for a GPU to do instead.
struct Encoding {
  BlockRules rules;
  Rect window;
  const TallyRules* classes = nullptr;  // see ClassSink
  std::function<void(const EncodedBlock&)> store;
};

}  // namespace clino

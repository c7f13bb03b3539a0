#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "core/halo.hpp"
#include "core/pipeline/blocks.hpp"
#include "core/pipeline/task.hpp"

namespace clino {

enum class Residence {
  disk,
  network,      // blocks are fetched ahead of their reading
  host_memory,  // each block is a window, which is read with no chunk between
  gpu_memory,   // likewise, and Source::in_place() gives addresses on the GPU
};

// A file's blocks, if a GPU can decode them.
struct CompressedBlocks {
  Codec codec = Codec::none;
  Size size;
  double padding = 1;  // the cells that they hold for each of the raster's, where files meet
};

// What the plan needs to know of a source.
struct SourceLayout {
  // Its cells. The last two of these are as in Extent.
  Size size;
  Size block;              // what is decoded at once; reading less costs as much
  bool is_double = false;  // whether heights come as double, because float would lose digits
  Index wrap_columns = 0;
  Halo beyond;

  // Where its blocks lie. They start afresh every `period` cells, as those of tiles do. A source
  // that is cut from a larger raster has that raster's blocks, and starts at (x, y) in it.
  std::optional<Size> period;
  Index x = 0;
  Index y = 0;
  bool beyond_in_chunks = false;  // whether the cells of `beyond` are read as its own are

  // What reading costs.
  Residence residence = Residence::disk;
  bool concurrent = true;      // if not, one read at a time, from the top down
  Index reader_bytes = 0;      // memory that each reading thread takes
  Index standing_bytes = 0;    // memory that it takes besides
  double stored_fraction = 1;  // below 1 if parts of it are known to be void
  CompressedBlocks compressed;

  [[nodiscard]] Index cell_bytes() const { return is_double ? sizeof(double) : sizeof(float); }
  [[nodiscard]] bool is_remote() const { return residence == Residence::network; }
  [[nodiscard]] bool is_in_memory() const { return residence >= Residence::host_memory; }
  [[nodiscard]] Extent extent() const { return {size, wrap_columns, beyond}; }
  [[nodiscard]] Extent in_chunks() const {
    return {size, wrap_columns, beyond_in_chunks ? beyond : Halo()};
  }
};

using HeightBuffer = std::variant<View<float>, View<double>>;

// Where heights come from. Every kind of void comes out as NaN, or beyond height_limit.
class Source {
 public:
  virtual ~Source() = default;
  [[nodiscard]] virtual SourceLayout layout() const = 0;

  // Fills `cells`, which have the area's size and the layout's type. Returns false, with `cells`
  // untouched, if the area is known to be void without reading it. The area lies either within
  // SourceLayout::in_chunks() or wholly outside that, in which case `concurrent` is not heeded.
  virtual bool read(const Rect& area, const HeightBuffer& cells) = 0;

  // The rest are hints that make some sources faster. This one tells a remote source that these
  // areas will be read next.
  virtual void expect(const std::vector<Rect>& /*areas*/) {}

  // Areas outside which every cell is void, if the source knows them without reading.
  virtual std::optional<std::vector<Rect>> occupied() { return std::nullopt; }

  // All of the source's cells, if the backend can read this area of them where they lie.
  virtual std::optional<AnyHeights> in_place(const Rect& /*area*/) { return std::nullopt; }
};

}  // namespace clino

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
  host_memory,  // each block is a window, which is read directly and not through chunks
  gpu_memory,   // like host_memory, but Source::in_place() gives addresses on the GPU
};

// A file's blocks, if a GPU can decode them.
struct CompressedBlocks {
  Codec codec = Codec::none;
  Size size;
  double padding = 1;  // stored cells per raster cell; blocks are padded where files meet
};

// What the plan needs to know of a source.
struct SourceLayout {
  // The source's cells. `wrap_columns` and `beyond` mean the same as in Extent.
  Size size;
  Size block;  // the unit of decoding; reading part of a block costs as much as all of it
  bool is_double = false;  // whether heights come as double, because float would lose digits
  Index wrap_columns = 0;
  Halo beyond;

  // Where the blocks lie. In a set of tiles, the blocks restart every `period` cells. A source that
  // is an area of a larger raster uses that raster's blocks, and starts at (x, y) in it.
  std::optional<Size> period;
  Index x = 0;
  Index y = 0;
  bool beyond_in_chunks = false;  // whether chunks also cover the cells of `beyond`

  // What reading costs.
  Residence residence = Residence::disk;
  bool concurrent = true;      // if false, reads must come one at a time, from the top down
  Index reader_bytes = 0;      // memory that each reading thread takes
  Index fixed_bytes = 0;       // memory that the source takes whatever the number of threads
  double stored_fraction = 1;  // below 1 if parts of the source are known to be void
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
  // SourceLayout::in_chunks() or wholly outside it. Reads outside it may be concurrent even if
  // SourceLayout::concurrent is false.
  virtual bool read(const Rect& area, const HeightBuffer& cells) = 0;

  // The remaining methods are optional, and make some sources faster.
  //
  // Tells a remote source that these areas will be read next.
  virtual void expect(const std::vector<Rect>& /*areas*/) {}

  // Returns areas outside which every cell is void, if the source knows them without reading.
  virtual std::optional<std::vector<Rect>> occupied() { return std::nullopt; }

  // Returns a view of the whole source, if the backend can read `area` from it with no copy.
  virtual std::optional<AnyHeights> in_place(const Rect& /*area*/) { return std::nullopt; }
};

}  // namespace clino

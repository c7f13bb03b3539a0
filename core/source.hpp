#pragma once

#include <optional>
#include <variant>

#include "core/stored.hpp"

namespace clino {

// What the plan needs to know of a source.
struct SourceLayout {
  Size size;
  Size block;                  // what is decoded at once; reading less costs as much
  bool wide = false;           // heights come as double, not float
  bool concurrent = true;      // else: one read at a time, in order
  Index reader_bytes = 0;      // memory that each reading thread takes
  Index wrap_columns = 0;      // see Extent
  double stored_fraction = 1;  // below 1 if parts of it are known to be void
  Halo beyond;                 // see Extent
  Index standing_bytes = 0;    // memory that it takes besides its readers'
  bool in_memory = false;      // then each block is a window, and is read with no chunk between
  bool on_device = false;      // Source::in_place() is in the GPU's memory
  Codec stored_codec = Codec::none;  // unless Source::stored() is worth asking
  Size stored_block;
  double stored_padding = 1;   // cells in those blocks for each of its own, where files meet
  std::optional<Size> period;  // if the blocks start afresh every so many cells
  bool remote = false;

  // If it is cut from a larger raster: where its first cell lies in that, whose blocks it has, and
  // whether the cells beyond it are read as its own are.
  Index x = 0;
  Index y = 0;
  bool beyond_in_chunks = false;

  [[nodiscard]] Index cell_bytes() const { return wide ? sizeof(double) : sizeof(float); }
  [[nodiscard]] Extent in_chunks() const {
    return {size, wrap_columns, beyond_in_chunks ? beyond : Halo()};
  }
  [[nodiscard]] Extent extent() const { return {size, wrap_columns, beyond}; }
};

using HeightBuffer = std::variant<View<float>, View<double>>;

// Where heights come from. Every kind of void comes out as NaN or beyond height_limit.
class Source {
 public:
  virtual ~Source() = default;
  [[nodiscard]] virtual SourceLayout layout() const = 0;

  // Returns false, with `cells` untouched, if the area is known to be void without reading it.
  // The area lies within what is read in chunks or, with no regard to `concurrent`, wholly beyond.
  virtual bool read(const Rect& area, const HeightBuffer& cells) = 0;

  // For a remote source: these areas will be read next.
  virtual void expect(const std::vector<Rect>& /*areas*/) {}

  // Areas outside which every cell is void, if it knows them without reading.
  virtual std::optional<std::vector<Rect>> occupied() { return std::nullopt; }

  // All of its cells, if the backend can read this area of them where they lie.
  virtual std::optional<AnyHeights> in_place(const Rect& /*area*/) { return std::nullopt; }

  // The blocks that read() would decode. Nothing if only read() can give these cells, or say why
  // it cannot.
  virtual std::optional<StoredLayers> stored(const Rect& /*area*/) { return std::nullopt; }
};

}  // namespace clino

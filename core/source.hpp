#pragma once

#include <variant>

#include "core/grid.hpp"

namespace clino {

// What the plan needs to know of a source.
struct SourceLayout {
  Size size;
  Size block;              // what is decoded at once; reading less costs as much
  bool wide = false;       // heights come as double, not float
  bool concurrent = true;  // else: one read at a time, in order
  Index reader_bytes = 0;  // memory that each reading thread takes
  Index wrap_columns = 0;  // if not 0, the columns in 360 degrees: east joins west

  [[nodiscard]] Index cell_bytes() const { return wide ? sizeof(double) : sizeof(float); }
};

using HeightBuffer = std::variant<View<float>, View<double>>;

// Where heights come from. Every kind of void comes out as NaN or beyond height_limit.
class Source {
 public:
  virtual ~Source() = default;
  [[nodiscard]] virtual SourceLayout layout() const = 0;

  // Returns false, with `cells` untouched, if the area is known to be void without reading it.
  virtual bool read(const Rect& area, const HeightBuffer& cells) = 0;
};

}  // namespace clino

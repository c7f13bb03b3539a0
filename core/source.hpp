#pragma once

#include <variant>

#include "core/grid.hpp"

namespace clino {

// What the plan needs to know of a source.
struct SourceLayout {
  Size size;
  Size block;                  // what is decoded at once; reading less costs as much
  bool wide = false;           // heights come as double, not float
  bool concurrent = true;      // else: one read at a time, in order
  Index reader_bytes = 0;      // memory that each reading thread takes
  Index wrap_columns = 0;      // if not 0, the columns in 360 degrees: east joins west
  double stored_fraction = 1;  // below 1 if parts of it are known to be void
  Halo rim;                    // where it is part of a larger raster that goes on
  Index standing_bytes = 0;    // memory that it takes besides its readers'

  [[nodiscard]] Index cell_bytes() const { return wide ? sizeof(double) : sizeof(float); }
};

using HeightBuffer = std::variant<View<float>, View<double>>;

// Where heights come from. Every kind of void comes out as NaN or beyond height_limit.
class Source {
 public:
  virtual ~Source() = default;
  [[nodiscard]] virtual SourceLayout layout() const = 0;

  // Returns false, with `cells` untouched, if the area is known to be void without reading it.
  // The area lies within the source or, with no regard to `concurrent`, along one side of its rim.
  virtual bool read(const Rect& area, const HeightBuffer& cells) = 0;
};

}  // namespace clino

#pragma once

#include "io/output/staging.hpp"
#include "io/picture/drawing_module.hpp"

namespace clino {

// A map of a result over its hillshade, with north up, a legend and a scale bar.
class Preview {
 public:
  explicit Preview(Subject subject);

  Samples& values() { return sketch_.values; }
  Samples* shade() { return sketch_.shade ? &*sketch_.shade : nullptr; }

  // What the samples take.
  [[nodiscard]] Index bytes() const {
    return 2 * sketch_.values.size().cells() * Index{sizeof(float)};
  }

  void write_png(const Staging& staging) const;

 private:
  Draw draw_ = load_drawing_module();  // now, so that its absence shows before the work is done
  Sketch sketch_;
};

}  // namespace clino

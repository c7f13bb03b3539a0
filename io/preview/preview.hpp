#pragma once

#include "io/preview/drawing_module.hpp"
#include "io/publish/staged_file.hpp"

namespace clino {

// A map of a result over its hillshade, with north up, a legend and a scale bar.
class Preview {
 public:
  explicit Preview(PreviewSubject subject);

  Samples& values() { return data_.values; }
  Samples* shade() { return data_.shade ? &*data_.shade : nullptr; }

  // The memory that the samples take.
  [[nodiscard]] Index bytes() const {
    return 2 * data_.values.size().cells() * Index{sizeof(float)};
  }

  void show_outlines(std::vector<Ring> outlines) { data_.outlines = std::move(outlines); }
  void write_png(const StagedFile& staged) const;

 private:
  DrawingModule module_ =
      load_drawing_module();  // loaded early, so a missing module fails before the pass
  PreviewData data_;
};

// Writes rows of `preview_width` RGBA pixels.
void write_preview(std::vector<std::uint8_t> rgba, const StagedFile& staged);

}  // namespace clino

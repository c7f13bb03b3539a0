#pragma once

#include <opencv2/core.hpp>

#include "io/preview/drawing/palette.hpp"

namespace clino {

// The strip under the map, in RGBA: what the colours mean, a scale bar and the way north.
cv::Mat4b draw_legend(const PreviewSubject& subject, const Palette& palette,
                      double ground_per_pixel);

}  // namespace clino

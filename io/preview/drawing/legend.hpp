#pragma once

#include <opencv2/core.hpp>

#include "io/preview/drawing/palette.hpp"

namespace clino {

// Draws the strip under the map, in RGBA: a colour key and, if the picture has a scale, a scale bar
// and a north arrow.
cv::Mat4b draw_legend(const PreviewSubject& subject, const Palette& palette,
                      std::optional<double> ground_per_pixel);

}  // namespace clino

#include <opencv2/imgproc.hpp>

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "io/preview/drawing/legend.hpp"

namespace clino {
namespace {

cv::Size as_cv(Size size) {
  return {static_cast<int>(size.width), static_cast<int>(size.height)};
}

// Converts a hillshade value to a brightness factor. Level ground keeps nearly the legend's colour.
// Slopes in shadow are darker, and slopes in the sun a little lighter. Gentle terrain has a faint
// hillshade, so the contrast is stretched to the range that is present.
class Lighting {
 public:
  explicit Lighting(const std::vector<float>& shade)
      : level_(quantile(shade, 0.5)),
        shadow_(std::max(level_ - quantile(shade, 0.02), 10.0)),
        sun_(std::max(quantile(shade, 0.98) - level_, 10.0)) {}

  [[nodiscard]] double of(float shade) const {
    if (shade < level_) return 0.93 - 0.27 * std::min((level_ - shade) / shadow_, 1.3);
    return 0.93 + 0.07 * (shade > level_ ? std::min((shade - level_) / sun_, 1.0) : 0);
  }

 private:
  double level_;
  double shadow_;
  double sun_;
};

// Colours the samples. A void is transparent black, so averaging pixels gives premultiplied alpha.
cv::Mat4b paint(const Samples& values, const std::optional<Samples>& shade,
                const Palette& palette) {
  const Lighting lighting((shade ? *shade : values).cells());
  cv::Mat4b pixels(as_cv(values.size()), cv::Vec4b());
  for (int k = 0; k < values.size().cells(); ++k) {
    const float value = values.cells()[k];
    if (std::isnan(value)) continue;
    double light = shade ? lighting.of(shade->cells()[k]) : 1;
    const Colour colour = palette.of(value);
    // Shading turns yellow to olive and orange to brown, so only pale or grey classes are shaded
    // fully.
    const auto [least, most] = std::ranges::minmax(colour);
    if (palette.has_classes() && most - least > 40) light = 1 - (1 - light) / 6;
    pixels(k) = cv::Vec4d(colour[0] * light, colour[1] * light, colour[2] * light, 255);
  }
  return pixels;
}

cv::Mat4b resized(const cv::Mat4b& from, cv::Size to) {
  // A raster that is greatly enlarged is drawn with sharp, square cells.
  const int way = to.area() < from.size().area() ? cv::INTER_AREA
                  : to.width > 8 * from.cols     ? cv::INTER_NEAREST
                                                 : cv::INTER_LINEAR;
  cv::Mat4b result;
  cv::resize(from, result, to, 0, 0, way);
  return result;
}

// Rotates or flips an image. `turn` maps a pixel of `from` to a pixel of the result, each measured
// from its image's centre.
cv::Mat4b turned(const cv::Mat4b& from, const Matrix& turn, cv::Size to) {
  const cv::Matx22d linear(turn.a, turn.b, turn.c, turn.d);
  const cv::Vec2d shift = cv::Vec2d(to.width - 1, to.height - 1) / 2 -
                          linear * (cv::Vec2d(from.cols - 1, from.rows - 1) / 2);
  // If the image stays aligned with the axes, it is shifted by whole pixels to avoid blurring.
  const bool square = std::abs(turn.a * turn.b) + std::abs(turn.c * turn.d) < 1e-6;
  const cv::Matx23d warp(turn.a, turn.b, square ? std::round(shift[0]) : shift[0], turn.c, turn.d,
                         square ? std::round(shift[1]) : shift[1]);
  cv::Mat4b result;
  cv::warpAffine(from, result, warp, to, square ? cv::INTER_NEAREST : cv::INTER_LINEAR);
  cv::cvtColor(result, result, cv::COLOR_mRGBA2RGBA);
  return result;
}

}  // namespace

void clino_draw(const PreviewData& data, std::vector<std::uint8_t>& rgba) try {
  const auto& [subject, pixels, map_size, upright, values, shade] = data;
  const Palette palette(subject, values.cells());
  const Matrix unit_steps =
      pixels * Matrix{1 / std::hypot(pixels.a, pixels.c), 0, 0, 1 / std::hypot(pixels.b, pixels.d)};
  const cv::Mat4b map = turned(resized(paint(values, shade, palette), as_cv(upright)), unit_steps,
                               as_cv({preview_width, map_size.height}));
  cv::Mat4b preview;
  cv::vconcat(map, draw_legend(subject, palette, subject.steps.norm() / pixels.norm()), preview);
  rgba.assign(preview.datastart, preview.dataend);
} catch (const cv::Exception& error) {
  throw OutputError(fmt::format("Cannot draw the preview ({}).", error.err));
}

}  // namespace clino

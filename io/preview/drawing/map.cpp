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
// Ground that has a hillshade and no value, as when it fails a condition, is drawn pale.
cv::Mat4b paint(const PreviewData& data, const Palette& palette) {
  const Samples& values = data.values;
  const Lighting lighting((data.shade ? *data.shade : values).cells());
  const Colour bare = data.subject.shows_relief() ? Colour{235, 220, 190} : Colour{232, 232, 232};
  cv::Mat4b pixels(as_cv(values.size()), cv::Vec4b());
  for (int k = 0; k < values.size().cells(); ++k) {
    const float value = values.cells()[k];
    const float shade = data.shade ? data.shade->cells()[k] : NAN;
    if (std::isnan(value) && std::isnan(shade)) continue;
    double light = std::isnan(value) || !data.subject.shows_relief() ? lighting.of(shade) : 1;
    const Colour colour = std::isnan(value) ? bare : palette.of(value);
    // Shading turns yellow to olive and orange to brown, so only pale or grey classes are shaded
    // fully.
    const auto [least, most] = std::ranges::minmax(colour);
    if (!std::isnan(value) && palette.has_classes() && most - least > 40)
      light = 1 - (1 - light) / 6;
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

// Each outline is dark with a pale edge, so that it shows on any colour. Thousands of them get
// thinner lines, which hide less of the map.
void draw_outlines(const PreviewData& data, cv::Mat4b& map) {
  constexpr int fraction_bits = 4;
  const Size raster = data.subject.raster;
  const auto pixel_of = [&](MapPoint cell) {
    const double x = cell.x - static_cast<double>(raster.width) / 2;
    const double y = cell.y - static_cast<double>(raster.height) / 2;
    const auto fixed = [](double at) {
      return cvRound(std::clamp(at, -1e6, 1e6) * (1 << fraction_bits));
    };
    return cv::Point(fixed((map.cols - 1) / 2.0 + data.pixels.a * x + data.pixels.b * y),
                     fixed((map.rows - 1) / 2.0 + data.pixels.c * x + data.pixels.d * y));
  };
  const bool is_crowded = data.outlines.size() > 500;
  for (const auto& [colour, width] : {std::pair{cv::Scalar(255, 255, 255, 255), is_crowded ? 0 : 4},
                                      {cv::Scalar(10, 40, 110, 255), is_crowded ? 1 : 2}}) {
    for (const Ring& outline : data.outlines) {
      std::vector<cv::Point> points(outline.size());
      std::ranges::transform(outline, points.begin(), pixel_of);
      if (width == 0 || points.empty()) continue;
      points.size() == 1
          ? cv::circle(map, points[0], (2 + width) << fraction_bits, colour, cv::FILLED,
                       cv::LINE_AA, fraction_bits)
          : cv::polylines(map, points, false, colour, width, cv::LINE_AA, fraction_bits);
    }
  }
}

}  // namespace

void clino_draw(const PreviewData& data, std::vector<std::uint8_t>& rgba) try {
  const auto& [subject, pixels, map_size, upright, values, shade, outlines] = data;
  const Palette palette(subject, values.cells());
  const Matrix unit_steps =
      pixels * Matrix{1 / std::hypot(pixels.a, pixels.c), 0, 0, 1 / std::hypot(pixels.b, pixels.d)};
  cv::Mat4b map = turned(resized(paint(data, palette), as_cv(upright)), unit_steps,
                         as_cv({preview_width, map_size.height}));
  draw_outlines(data, map);
  cv::Mat4b preview;
  cv::vconcat(map, draw_legend(subject, palette, subject.steps.norm() / pixels.norm()), preview);
  rgba.assign(preview.datastart, preview.dataend);
} catch (const cv::Exception& error) {
  throw OutputError(fmt::format("Cannot draw the preview ({}).", error.err));
}

}  // namespace clino

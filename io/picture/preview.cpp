#include "io/picture/preview.hpp"

#include <opencv2/imgproc.hpp>

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "io/gdal.hpp"
#include "io/picture/legend.hpp"

namespace clino {
namespace {

constexpr double tallest = 2200;  // a taller map is made narrower
constexpr double most_samples = 5e6;

// The width and height that the raster takes up, with these steps.
std::pair<double, double> extent(const Matrix& steps, Size raster) {
  const auto columns = static_cast<double>(raster.width);
  const auto rows = static_cast<double>(raster.height);
  return {std::abs(steps.a) * columns + std::abs(steps.b) * rows,
          std::abs(steps.c) * columns + std::abs(steps.d) * rows};
}

Size rounded(double width, double height) {
  return {std::max<Index>(std::llround(width), 1), std::max<Index>(std::llround(height), 1)};
}

Matrix in_pixels(const Subject& subject) {
  const auto [east, north] = extent(subject.steps, subject.raster);
  return Matrix{1, 0, 0, -1} * subject.steps * std::min(Preview::width / east, tallest / north);
}

// Up to two by two for each pixel.
Size samples_for(Size pixels) {
  const double each = std::min(2.0, std::sqrt(most_samples / static_cast<double>(pixels.cells())));
  return rounded(each * static_cast<double>(pixels.width),
                 each * static_cast<double>(pixels.height));
}

cv::Size as_cv(Size size) {
  return {static_cast<int>(size.width), static_cast<int>(size.height)};
}

// Level ground keeps nearly the legend's colour; slopes in shadow are darker, and those in the sun
// a little lighter. Gentle ground has a faint hillshade, so that is stretched to what is there.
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

// A void is all zeros, so averaging leaves colours multiplied by their opacity.
cv::Mat4b paint(const Samples& values, const std::optional<Samples>& shade,
                const Palette& palette) {
  const Lighting lighting((shade ? *shade : values).cells());
  cv::Mat4b pixels(as_cv(values.size()), cv::Vec4b());
  for (int k = 0; k < values.size().cells(); ++k) {
    const float value = values.cells()[k];
    if (std::isnan(value)) continue;
    const double light = shade ? lighting.of(shade->cells()[k]) : 1;
    const Colour colour = palette.of(value);
    pixels(k) = cv::Vec4d(colour[0] * light, colour[1] * light, colour[2] * light, 255);
  }
  return pixels;
}

cv::Mat4b resized(const cv::Mat4b& from, cv::Size to) {
  // A few cells are shown as the squares that they are.
  const int way = to.area() < from.size().area() ? cv::INTER_AREA
                  : to.width > 8 * from.cols     ? cv::INTER_NEAREST
                                                 : cv::INTER_LINEAR;
  cv::Mat4b result;
  cv::resize(from, result, to, 0, 0, way);
  return result;
}

// `turn` takes a pixel of `from` to one of the result, about their centres.
cv::Mat4b turned(const cv::Mat4b& from, const Matrix& turn, cv::Size to) {
  const cv::Matx22d linear(turn.a, turn.b, turn.c, turn.d);
  const cv::Vec2d shift = cv::Vec2d(to.width - 1, to.height - 1) / 2 -
                          linear * (cv::Vec2d(from.cols - 1, from.rows - 1) / 2);
  // Without a turn, whole pixels are moved.
  const bool square = std::abs(turn.a * turn.b) + std::abs(turn.c * turn.d) < 1e-6;
  const cv::Matx23d warp(turn.a, turn.b, square ? std::round(shift[0]) : shift[0], turn.c, turn.d,
                         square ? std::round(shift[1]) : shift[1]);
  cv::Mat4b result;
  cv::warpAffine(from, result, warp, to, square ? cv::INTER_NEAREST : cv::INTER_LINEAR);
  cv::cvtColor(result, result, cv::COLOR_mRGBA2RGBA);
  return result;
}

// Debian's OpenCV would bring a second GDAL to write a PNG.
void save(cv::Mat4b& picture, const Staging& staging) {
  const GdalLog log;
  const std::string failure = concat("Cannot write ", staging.output());
  const Dataset memory(
      GDALCreate(GDALGetDriverByName("MEM"), "", picture.cols, picture.rows, 4, GDT_Byte, nullptr));
  log.require<OutputError>(
      memory && GDALDatasetRasterIO(memory.get(), GF_Write, 0, 0, picture.cols, picture.rows,
                                    picture.data, picture.cols, picture.rows, GDT_Byte, 4, nullptr,
                                    4, static_cast<int>(picture.step), 1) == CE_None,
      failure);
  GDALDriverH png = GDALGetDriverByName("PNG");
  log.require<OutputError>(png != nullptr, failure + ", for this GDAL has no PNG driver");
  Dataset copy(GDALCreateCopy(png, staging.file().c_str(), memory.get(), TRUE,
                              list_of({"ZLEVEL=3"}).List(), nullptr, nullptr));
  // The driver does not check its last write, so the last row is read back.
  const bool whole_file =
      copy && read_cells(GDALGetRasterBand(copy.get(), 4), {0, picture.rows - 1, picture.cols, 1},
                         picture.data, GDT_Byte, picture.cols);
  copy.reset();
  log.require<OutputError>(whole_file, failure);
}

}  // namespace

Preview::Preview(Subject subject)
    : subject_(std::move(subject)),
      pixels_(in_pixels(subject_)),
      map_(std::apply(rounded, extent(pixels_, subject_.raster))),
      upright_(
          rounded(std::hypot(pixels_.a, pixels_.c) * static_cast<double>(subject_.raster.width),
                  std::hypot(pixels_.b, pixels_.d) * static_cast<double>(subject_.raster.height))),
      values_(subject_.raster, samples_for(upright_)) {
  if (subject_.nature != Nature::shade) shade_.emplace(subject_.raster, values_.size());
}

void Preview::write_png(const Staging& staging) const try {
  const Palette palette(subject_, values_.cells());
  const Matrix unit_steps = pixels_ * Matrix{1 / std::hypot(pixels_.a, pixels_.c), 0, 0,
                                             1 / std::hypot(pixels_.b, pixels_.d)};
  const cv::Mat4b map = turned(resized(paint(values_, shade_, palette), as_cv(upright_)),
                               unit_steps, as_cv({width, map_.height}));
  cv::Mat4b picture;
  cv::vconcat(map, draw_legend(subject_, palette, subject_.steps.norm() / pixels_.norm()), picture);
  save(picture, staging);
} catch (const cv::Exception& error) {
  throw OutputError(concat("Cannot draw ", staging.output(), " (", error.err, ")."));
}

}  // namespace clino

#include "io/picture/preview.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "io/gdal.hpp"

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
  return Matrix{1, 0, 0, -1} * subject.steps * std::min(picture_width / east, tallest / north);
}

// Up to two by two for each pixel.
Size samples_for(Size pixels) {
  const double each = std::min(2.0, std::sqrt(most_samples / static_cast<double>(pixels.cells())));
  return rounded(each * static_cast<double>(pixels.width),
                 each * static_cast<double>(pixels.height));
}

Sketch blank_sketch(Subject subject) {
  const Size raster = subject.raster;
  const Matrix pixels = in_pixels(subject);
  const Size upright = rounded(std::hypot(pixels.a, pixels.c) * static_cast<double>(raster.width),
                               std::hypot(pixels.b, pixels.d) * static_cast<double>(raster.height));
  Sketch sketch{std::move(subject), pixels, std::apply(rounded, extent(pixels, raster)), upright,
                Samples(raster, samples_for(upright))};
  if (sketch.subject.nature != Nature::shade) sketch.shade.emplace(raster, sketch.values.size());
  return sketch;
}

}  // namespace

Preview::Preview(Subject subject) : sketch_(blank_sketch(std::move(subject))) {}

// Through GDAL, since Debian's OpenCV would bring a second GDAL to write a PNG.
void Preview::write_png(const Staging& staging) const {
  std::vector<std::uint8_t> rgba;
  draw_(sketch_, rgba);
  constexpr int row_bytes = 4 * picture_width;
  const auto rows = static_cast<int>(rgba.size() / row_bytes);

  const GdalLog log;
  const std::string failure = concat("Cannot write ", staging.output());
  const Dataset memory(
      GDALCreate(GDALGetDriverByName("MEM"), "", picture_width, rows, 4, GDT_Byte, nullptr));
  log.require<OutputError>(
      memory && GDALDatasetRasterIO(memory.get(), GF_Write, 0, 0, picture_width, rows, rgba.data(),
                                    picture_width, rows, GDT_Byte, 4, nullptr, 4, row_bytes,
                                    1) == CE_None,
      failure);
  GDALDriverH png = GDALGetDriverByName("PNG");
  log.require<OutputError>(png != nullptr, failure + ", for this GDAL has no PNG driver");
  Dataset copy(GDALCreateCopy(png, staging.file().c_str(), memory.get(), TRUE,
                              list_of({"ZLEVEL=3"}).List(), nullptr, nullptr));
  // The driver does not check its last write, so the last row is read back.
  const bool whole_file =
      copy && read_cells(GDALGetRasterBand(copy.get(), 4), {0, rows - 1, picture_width, 1},
                         rgba.data(), GDT_Byte, picture_width);
  copy.reset();
  log.require<OutputError>(whole_file, failure);
}

}  // namespace clino

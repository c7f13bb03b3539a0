#include "io/preview/preview.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "gdal/calls.hpp"

namespace clino {
namespace {

constexpr double tallest = 2200;  // in pixels; a taller map is scaled down
constexpr double most_samples = 5e6;

// Returns the width and height of the raster's bounding box, given its column and row steps.
std::pair<double, double> extent(const Matrix& steps, Size raster) {
  const auto columns = static_cast<double>(raster.width);
  const auto rows = static_cast<double>(raster.height);
  return {std::abs(steps.a) * columns + std::abs(steps.b) * rows,
          std::abs(steps.c) * columns + std::abs(steps.d) * rows};
}

Size rounded(double width, double height) {
  return {std::max<Index>(std::llround(width), 1), std::max<Index>(std::llround(height), 1)};
}

Matrix in_pixels(const PreviewSubject& subject) {
  const auto [east, north] = extent(subject.steps, subject.raster);
  return Matrix{1, 0, 0, -1} * subject.steps * std::min(preview_width / east, tallest / north);
}

// Returns the size of the sample grid: up to 2 x 2 samples for each pixel.
Size samples_for(Size pixels) {
  const double each = std::min(2.0, std::sqrt(most_samples / static_cast<double>(pixels.cells())));
  return rounded(each * static_cast<double>(pixels.width),
                 each * static_cast<double>(pixels.height));
}

PreviewData blank_preview(PreviewSubject subject) {
  const Size raster = subject.raster;
  const Matrix pixels = in_pixels(subject);
  const Size upright = rounded(std::hypot(pixels.a, pixels.c) * static_cast<double>(raster.width),
                               std::hypot(pixels.b, pixels.d) * static_cast<double>(raster.height));
  PreviewData data{std::move(subject), pixels, std::apply(rounded, extent(pixels, raster)), upright,
                   Samples(raster, samples_for(upright))};
  if (!data.subject.shows_relief() || data.subject.has_conditions)
    data.shade.emplace(raster, data.values.size());
  return data;
}

}  // namespace

Preview::Preview(PreviewSubject subject) : data_(blank_preview(std::move(subject))) {}

void Preview::write_png(const StagedFile& staged) const {
  std::vector<std::uint8_t> rgba;
  module_.draw_map(data_, rgba);
  write_preview(std::move(rgba), staged);
}

// GDAL writes the PNG, since Debian's OpenCV would load a second GDAL to do it.
void write_preview(std::vector<std::uint8_t> rgba, const StagedFile& staged) {
  constexpr int row_bytes = 4 * preview_width;
  const auto rows = static_cast<int>(rgba.size() / row_bytes);

  const GdalLog log;
  const std::string failure = fmt::format("Cannot write {}", staged.output());
  const Dataset memory(
      GDALCreate(GDALGetDriverByName("MEM"), "", preview_width, rows, 4, GDT_Byte, nullptr));
  log.require<OutputError>(
      memory && GDALDatasetRasterIO(memory.get(), GF_Write, 0, 0, preview_width, rows, rgba.data(),
                                    preview_width, rows, GDT_Byte, 4, nullptr, 4, row_bytes,
                                    1) == CE_None,
      failure);
  GDALDriverH png = GDALGetDriverByName("PNG");
  log.require<OutputError>(png != nullptr, failure + ", for this GDAL has no PNG driver");
  Dataset copy(GDALCreateCopy(png, staged.file().c_str(), memory.get(), TRUE,
                              list_of({"ZLEVEL=3"}).List(), nullptr, nullptr));
  // The driver does not check its last write, so the last row is read back.
  const bool whole_file =
      copy && read_cells(GDALGetRasterBand(copy.get(), 4), {0, rows - 1, preview_width, 1},
                         rgba.data(), GDT_Byte, preview_width);
  copy.reset();
  log.require<OutputError>(whole_file, failure);
}

}  // namespace clino

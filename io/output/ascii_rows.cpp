#include "io/output/ascii_rows.hpp"

#include <charconv>
#include <cmath>
#include <utility>

#include "core/parallel.hpp"
#include "core/platform/file.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "gdal/calls.hpp"

namespace clino {
namespace {

struct AsciiHeader {
  std::string text;
  std::string nodata;  // readers compare the cells with this as doubles, so voids repeat it exactly
};

AsciiHeader header_for(File& grid, Index rows) {
  std::string old(std::min<std::uint64_t>(grid.size(), 1024), '\0');
  grid.read_exactly(0, std::as_writable_bytes(std::span(old)));
  AsciiHeader header;
  for (std::size_t at = 0, end = 0; (end = old.find('\n', at)) != std::string::npos; at = end + 1) {
    const std::string line = old.substr(at, end - at);
    const std::string key = line.substr(0, line.find(' '));
    if (!is_one_of(key, {"ncols", "nrows", "xllcorner", "yllcorner", "cellsize", "dx", "dy",
                         "NODATA_value"}))
      break;
    header.text += key == "nrows" ? fmt::format("nrows        {}\n", rows) : line + "\n";
    if (key == "NODATA_value") header.nodata = trimmed(std::string_view(line).substr(key.size()));
  }
  return header;
}

// If `with_point`, the first value gets a decimal point, by which readers tell a grid of floats.
void format_rows(View<const float> cells, float nodata, const std::string& nodata_text,
                 bool with_point, std::string& text) {
  const std::size_t longest = std::max<std::size_t>(nodata_text.size(), 16) + 1;
  text.resize(cells.size().cells() * longest + 2);
  char* next = text.data();
  for (Index y = 0; y < cells.height; ++y) {
    for (const float value : std::span(cells.row(y), cells.width)) {
      next = value == nodata ? std::ranges::copy(nodata_text, next).out
                             : std::to_chars(next, next + longest, value).ptr;
      if (std::exchange(with_point, false) &&
          std::string_view(text.data(), next).find_first_of(".en") == std::string_view::npos)
        next = std::copy_n(".0", 2, next);
      *next++ = ' ';
    }
    next[-1] = '\n';
  }
  text.resize(next - text.data());
}

}  // namespace

void write_all_ascii_rows(GDALDatasetH raster, const Path& grid, const std::string& output,
                          int threads, const Progress& keep_going) {
  const Size size = raster_size(raster);
  GDALRasterBandH band = GDALGetRasterBand(raster, 1);
  File file(grid, output);
  const AsciiHeader header = header_for(file, size.height);
  const float nodata =
      header.nodata.empty() ? NAN : static_cast<float>(GDALGetRasterNoDataValue(band, nullptr));
  const bool is_float = GDALGetRasterDataType(band) == GDT_Float32;
  file.truncate(1);
  file.write(0, std::as_bytes(std::span(header.text)));

  // Each round reads some rows, formats them in parts, and writes the parts in order.
  const Index part_rows = ceil_div(Index{1} << 17, size.width);
  const Index round_rows = part_rows * std::min(2 * threads, 16);
  const Index block_rows = block_size(band).height;
  std::vector<float> cells(size.width * std::min(round_rows, size.height));
  std::vector<std::string> parts(round_rows / part_rows);
  for (Index top = 0; top < size.height; top += round_rows) {
    report(keep_going, 1);
    const Index rows = std::min(round_rows, size.height - top);
    const bool leaves_blocks = (top + rows) / block_rows > top / block_rows;
    const GdalLog log;
    log.require<OutputError>(
        read_cells(band, {0, top, size.width, rows}, cells.data(), GDT_Float32, size.width) &&
            (!leaves_blocks || GDALFlushRasterCache(band) == CE_None),
        fmt::format("Cannot write {}", output));
    const Worker format_part = [&](Index k, const Progress& /*keep_going*/) {
      const View<const float> part{&cells[k * part_rows * size.width], size.width,
                                   std::min(part_rows, rows - k * part_rows), size.width};
      format_rows(part, nodata, header.nodata, is_float && top + k == 0, parts[k]);
    };
    const Index count = ceil_div(rows, part_rows);
    for_each_item(count, threads, [&] { return Worker(format_part); }, {});
    for (Index k = 0; k < count; ++k) file.append(std::as_bytes(std::span(parts[k])));
  }
  file.close();
}

}  // namespace clino

#include "io/input/gdal_source.hpp"

#include <cmath>

#include "clino/errors.hpp"
#include "core/task.hpp"
#include "core/text.hpp"

namespace clino {
namespace {

// Formats that decode any block by itself. The rest are streams, or sit behind one global lock.
bool allows_random_access(GDALDatasetH dataset, const std::string& path) {
  const auto packed = {"/vsizip/", "/vsigzip/", "/vsitar/", "/vsistdin"};
  return !path.empty() &&
         is_one_of(driver_of(dataset),
                   {"GTiff", "VRT", "HFA", "ENVI", "EHdr", "SRTMHGT", "SAGA", "RRASTER", "GPKG",
                    "JP2OpenJPEG", "AIG", "ISIS3", "PDS4"}) &&
         !is_one_of(extension_of(path), {"zip", "gz"}) &&
         std::none_of(packed.begin(), packed.end(),
                      [&](const char* way) { return contains(path, way); });
}

// Most drivers consult PROJ as they open a file, and each thread's first look into its database
// takes as long as reading an SRTM tile.
bool repays_reopening(GDALDatasetH dataset) {
  return is_one_of(driver_of(dataset), {"GTiff", "VRT", "JP2OpenJPEG"}) ||
         raster_size(dataset).cells() > Index{1} << 24;
}

// Some decoders only warn of damage, and make up the cells.
bool tells_of_damage(const std::string& warning) {
  const std::string text = lowercase(warning);
  return contains(text, "premature end") || contains(text, "corrupt") ||
         contains(text, "checksum") || contains(text, "not enough data") ||
         contains(text, "discarding");
}

// A tag is text, and may have lost digits or passed through a Float32. GDAL allows a few Float32
// steps; a value too large to be a height may be printed to six digits.
double nodata_slack(double nodata, GDALDataType type) {
  if (GDALDataTypeIsFloating(type) == 0) return 0;
  return std::abs(nodata) * (std::abs(nodata) > 1e8 ? 1e-5 : 4e-7);
}

// Values that files often use as nodata without saying so.
template <class Height>
bool is_filler(Height height) {
  return (height == -9999) | (height == -32767) | (height == -32768);
}

}  // namespace

GdalSource::GdalSource(std::string path, OpenedDataset input, const Bands& bands,
                       const Known& known, Index wrap_columns, Warnings& warnings)
    : path_(std::move(path)),
      gdal_path_(std::move(input.gdal_path)),
      bands_(bands),
      warnings_(warnings),
      readers_([this] { return reopen(); }) {
  auto reader = std::make_unique<BandReader>(std::move(input.dataset), bands);
  GDALDatasetH dataset = reader->dataset();
  const bool fits_float = GDALGetDataTypeSizeBytes(bands.type) <= 2 || bands.type == GDT_Float32;
  layout_.size = raster_size(dataset);
  layout_.block = known.block.value_or(block_size(reader->band()));
  layout_.wide = !fits_float;
  layout_.concurrent = allows_random_access(dataset, gdal_path_);
  if (!repays_reopening(dataset)) turns_.emplace();
  layout_.reader_bytes = reader->working_bytes(layout_.block);
  layout_.wrap_columns = wrap_columns;

  // A block left out reads as the file's own nodata, or else as zeros, which are heights.
  const bool absent_is_void = bands.nodata && !bands.nodata_given && !bands.rgb;
  if (known.stored_fraction) {
    layout_.stored_fraction = *known.stored_fraction;
  } else if (absent_is_void && reader->lists_its_blocks()) {
    layout_.stored_fraction = reader->stored_fraction(whole(layout_.size));
  }
  if (bands.type == GDT_Int64 || bands.type == GDT_UInt64) base_ = first_height(*reader);
  readers_.add(std::move(reader));
}

std::unique_ptr<BandReader> GdalSource::reopen() const {
  const GdalLog log;
  Dataset dataset = open_raster(gdal_path_);
  log.require<InputError>(dataset != nullptr, fmt::format("Cannot open {} again", path_));
  const Size size = raster_size(dataset.get());
  if (size != layout_.size ||
      GDALGetRasterCount(dataset.get()) < std::max(bands_.heights, bands_.alpha) ||
      GDALGetRasterDataType(GDALGetRasterBand(dataset.get(), bands_.heights)) != bands_.type) {
    throw InputError(fmt::format("{} changed while it was being read.", path_));
  }
  return std::make_unique<BandReader>(std::move(dataset), bands_);
}

// Near enough to every other height that their differences from it are exact in a double.
Int128 GdalSource::first_height(BandReader& reader) const {
  const GdalLog log;
  const Tiling blocks{layout_.size, layout_.block};
  std::vector<double> cells;
  for (Index k = 0; k < blocks.count(); ++k) {
    const Rect area = blocks.at(k % blocks.columns(), k / blocks.columns());
    if (layout_.stored_fraction < 1 && reader.stored_fraction(area) == 0) continue;
    cells.resize(area.cells());
    log.require<InputError>(reader.read(area, dense_view(cells.data(), area.size()), 0),
                            fmt::format("Cannot read {}", path_));
    const auto valid =
        std::find_if(cells.begin(), cells.end(), [](double h) { return !std::isnan(h); });
    if (valid != cells.end()) return std::abs(*valid) < 0x1p52 ? 0 : static_cast<Int128>(*valid);
  }
  return 0;
}

template <class Height>
void GdalSource::mark_voids(View<Height> cells) {
  const bool comparable = bands_.nodata && base_ == 0 && std::abs(*bands_.nodata) <= height_limit;
  const Height nodata = comparable ? static_cast<Height>(*bands_.nodata) : not_a_number<Height>;
  const auto slack = static_cast<Height>(nodata_slack(nodata, bands_.type));
  for (Index y = 0; y < cells.height; ++y) {
    Height* row = cells.row(y);
    int fillers = 0;
    for (Index x = 0; x < cells.width; ++x) {
      row[x] = std::abs(row[x] - nodata) <= slack ? not_a_number<Height> : row[x];
      fillers |= -static_cast<int>(is_filler(row[x]));
    }
    if (fillers != 0 && base_ == 0 && !warned_of_filler_.exchange(true)) {
      const Height filler = *std::find_if(row, row + cells.width, is_filler<Height>);
      warnings_.add(
          fmt::format("{} has cells of {} that are not marked as nodata and count as heights; if "
                      "they are voids, give --src-nodata {}.",
                      path_, filler, filler));
    }
  }
}

bool GdalSource::read(const Rect& area, const HeightBuffer& cells) {
  const auto turn = turns_ ? std::unique_lock(*turns_) : std::unique_lock<std::mutex>();
  return readers_.with([&](BandReader& reader) {
    const GdalLog log;
    const bool stored = layout_.stored_fraction == 1 || reader.stored_fraction(area) > 0;
    const bool good =
        !stored || std::visit([&](auto view) { return reader.read(area, view, base_); }, cells);
    if (!good || log.failed() || !log.warnings().empty()) {
      const bool damaged =
          std::any_of(log.warnings().begin(), log.warnings().end(), tells_of_damage);
      log.require<InputError>(
          good && !damaged,
          fmt::format("Cannot read {}, which is truncated, damaged or lacks a part", path_));
      log.pass_warnings_to(warnings_, path_);
    }
    if (stored) std::visit([&](auto view) { mark_voids(view); }, cells);
    return stored;
  });
}

}  // namespace clino

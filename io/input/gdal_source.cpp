#include "io/input/gdal_source.hpp"

#include <cmath>

#include "clino/errors.hpp"
#include "core/pipeline/task.hpp"
#include "core/text.hpp"
#include "gdal/session.hpp"
#include "io/input/voids.hpp"
#include "io/input/vrt_sources.hpp"

namespace clino {
namespace {

// Whether the format can decode any block independently. Other formats are streams, or sit behind
// one global lock.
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

// Whether opening the dataset again for each thread is worth its cost. Most drivers consult PROJ as
// they open a file, and each thread's first look-up in PROJ's database takes as long as reading an
// SRTM tile.
bool repays_reopening(GDALDatasetH dataset) {
  return is_one_of(driver_of(dataset), {"GTiff", "VRT", "JP2OpenJPEG"}) ||
         raster_size(dataset).cells() > Index{1} << 24;
}

// Whether one stored number per cell and one nodata value fully describe the band, as decoding on a
// GPU requires.
bool is_plain(const Bands& bands) {
  const std::vector<double>& marks = bands.other_voids.marks;
  return !bands.masked && bands.type != GDT_Int64 && bands.type != GDT_UInt64 &&
         (GDALDataTypeIsFloating(bands.type) == 0 || GDALGetDataTypeSizeBytes(bands.type) >= 4) &&
         !bands.other_voids.has_range() &&
         std::all_of(marks.begin(), marks.end(), [&](double mark) { return mark == bands.nodata; });
}

// Whether a block that the file omits is void. It reads as the file's own nodata value if there is
// one, and otherwise as zeros, which are valid heights.
bool absent_is_void(const Bands& bands) {
  return bands.nodata && !bands.nodata_given && !bands.rgb;
}

}  // namespace

GdalSource::GdalSource(RasterFile file, Index wrap_columns, HeightRules rules, Warnings& warnings,
                       std::optional<double> stored_fraction, const std::optional<Rect>& wanted)
    : path_(std::move(file.path)),
      gdal_path_(std::move(file.input.gdal_path)),
      bands_(file.bands),
      warnings_(warnings),
      turn_(file.turn),
      deflate_check_(std::move(file.survey.to_verify)),
      readers_([this] { return reopen(); }) {
  const Bands& bands = bands_;
  auto reader = std::make_unique<BandReader>(std::move(file.input.dataset), bands);
  GDALDatasetH dataset = reader->dataset();
  const bool fits_float = GDALGetDataTypeSizeBytes(bands.type) <= 2 || bands.type == GDT_Float32;
  layout_.size = raster_size(dataset);
  layout_.block = file.survey.block.value_or(block_size(reader->band()));
  layout_.is_double = !fits_float;
  layout_.concurrent = allows_random_access(dataset, gdal_path_);
  if (!repays_reopening(dataset)) one_reader_.emplace();
  layout_.reader_bytes = reader->working_bytes(layout_.block);
  layout_.wrap_columns = wrap_columns;
  if (mounted_at(gdal_path_)) layout_.residence = Residence::network;
  if (layout_.is_remote()) layout_.fixed_bytes = RemoteFiles::usual_bytes;
  if (reader->tiff_blocks() != nullptr && !layout_.is_remote() && layout_.concurrent &&
      is_plain(bands) && !turn_.any()) {
    layout_.compressed.codec = reader->tiff_blocks()->gpu_codec();
    layout_.compressed.size = layout_.block;
  }

  if (stored_fraction) {
    layout_.stored_fraction = *stored_fraction;
  } else if (absent_is_void(bands) && reader->lists_its_blocks()) {
    layout_.stored_fraction =
        reader->stored_fraction(wanted && !turn_.any() ? *wanted : whole(layout_.size));
  }
  if (bands.type == GDT_Int64 || bands.type == GDT_UInt64) base_ = first_height(*reader);
  readers_.add(std::move(reader));

  if (base_ != 0) rules.mode = HeightRules::Mode::trust;
  rules.from_colours = bands.rgb;
  rules.is_double = layout_.is_double;
  rules.whole_numbers = GDALDataTypeIsInteger(bands.type) != 0;
  HeightCheck::Reader read_again = [this](const Rect& area, const HeightBuffer& cells) {
    return std::visit([&](auto view) { return read_stored(area, view); }, cells);
  };
  if (!layout_.concurrent && layout_.size.cells() > Index{1} << 24)
    read_again = nullptr;  // a large stream would have to be decoded again from its start
  check_.emplace(path_, std::move(rules), whole(layout_.size), std::move(read_again), warnings);
}

SourceLayout GdalSource::layout() const {
  SourceLayout layout = layout_;
  if (turn_.transposed) {
    std::swap(layout.size.width, layout.size.height);
    std::swap(layout.block.width, layout.block.height);
  }
  return layout;
}

std::unique_ptr<BandReader> GdalSource::reopen() const {
  const GdalLog log;
  Dataset dataset = open_raster(gdal_path_);
  log.require_read(dataset != nullptr, fmt::format("Cannot open {} again", path_));
  const Size size = raster_size(dataset.get());
  if (size != layout_.size ||
      GDALGetRasterCount(dataset.get()) < std::max(bands_.heights, bands_.alpha) ||
      GDALGetRasterDataType(GDALGetRasterBand(dataset.get(), bands_.heights)) != bands_.type) {
    throw InputError(fmt::format("{} changed while it was being read.", path_), {},
                     ErrorCode::input_changed);
  }
  return std::make_unique<BandReader>(std::move(dataset), bands_);
}

// The base to subtract from 64-bit integers: the first valid height, or 0 if that is small enough
// for a double. The other heights are near enough to it for their differences to be exact.
Int128 GdalSource::first_height(BandReader& reader) const {
  const GdalLog log;
  const Tiling blocks{layout_.size, layout_.block};
  std::vector<double> cells;
  for (Index k = 0; k < blocks.count(); ++k) {
    const Rect area = blocks.at(k % blocks.columns(), k / blocks.columns());
    if (layout_.stored_fraction < 1 && reader.stored_fraction(area) == 0) continue;
    cells.resize(area.cells());
    log.require_read(reader.read(area, dense_view(cells.data(), area.size()), 0),
                     fmt::format("Cannot read {}", path_));
    const auto valid =
        std::find_if(cells.begin(), cells.end(), [](double h) { return !std::isnan(h); });
    if (valid != cells.end()) return std::abs(*valid) < 0x1p52 ? 0 : static_cast<Int128>(*valid);
  }
  return 0;
}

template <class Height>
bool GdalSource::read_stored(const Rect& area, View<Height> cells) {
  const auto turn = one_reader_ ? std::unique_lock(*one_reader_) : std::unique_lock<std::mutex>();
  const bool stored = readers_.with([&](BandReader& reader) {
    const GdalLog log;
    if (layout_.stored_fraction < 1 && reader.stored_fraction(area) == 0) return false;
    // By default, libjpeg only warns about damage and invents the cells. Make it fail instead.
    const ThreadSetting strict("GDAL_ERROR_ON_LIBJPEG_WARNING", "TRUE");
    const bool good = log.with_root_cause([&] { return reader.read(area, cells, base_); });
    if (!good || log.failed() || !log.warnings().empty()) {
      log.require_read(
          good, fmt::format("Cannot read {}, which is truncated, damaged or lacks a part", path_));
      log.pass_warnings_to(warnings_, path_);
    }
    return true;
  });
  if (!stored) return false;
  deflate_check_.verify(area);
  if (base_ == 0) mark_voids(cells, bands_);  // else the reader has marked them
  return true;
}

template <class Height>
bool GdalSource::read_checked(const Rect& area, View<Height> cells) {
  if (!read_stored(area, cells)) return false;
  check_->apply(area, cells);
  return true;
}

template <class Height>
bool GdalSource::read_turned(const Rect& area, View<Height> cells) {
  Rect from = area;
  if (turn_.upside_down) from.y = layout().size.height - area.bottom();
  if (turn_.transposed) from = {from.y, from.x, from.height, from.width};
  std::vector<Height> buffer(from.cells());
  const View<Height> stored = dense_view(buffer.data(), from.size());
  if (!read_checked(from, stored)) return false;
  for (Index y = 0; y < area.height; ++y) {
    const Index line = turn_.upside_down ? area.height - 1 - y : y;
    for (Index x = 0; x < area.width; ++x)
      cells.at(x, y) = turn_.transposed ? stored.at(line, x) : stored.at(x, line);
  }
  return true;
}

std::shared_ptr<const StoredFile> GdalSource::stored_file(const BandReader& reader) const {
  if (reader.tiff_blocks() == nullptr) return nullptr;
  const auto file = reader.tiff_blocks()->as_stored(bands_.type, bands_.signed_bytes);
  const auto is_absent = [](ByteRange block) { return block.size == 0; };
  if (!file ||
      (!absent_is_void(bands_) && std::any_of(file->table.begin(), file->table.end(), is_absent)))
    return nullptr;
  if (bands_.nodata && std::abs(*bands_.nodata) <= height_limit) {
    const auto as_height = [&](double value) {
      return layout_.is_double ? value : static_cast<float>(value);
    };
    file->cells.nodata = as_height(*bands_.nodata);
    file->cells.nodata_slack = as_height(nodata_slack(file->cells.nodata, bands_.type));
  }
  return file;
}

std::optional<StoredLayers> GdalSource::stored(const Rect& area) {
  if (layout_.compressed.codec == Codec::none) return std::nullopt;
  std::call_once(table_read_, [this] {
    const GdalLog suppressed;
    stored_file_ = readers_.with([this](const BandReader& reader) { return stored_file(reader); });
  });
  if (!stored_file_) return std::nullopt;
  return StoredLayers{{{.file = stored_file_, .cells = area, .limits = check_->limits()}}};
}

std::optional<std::vector<Rect>> GdalSource::occupied() {
  if (turn_.any()) return std::nullopt;
  const GdalLog suppressed;
  const std::optional<VrtContents> vrt = readers_.with([&](BandReader& reader) {
    return driver_of(reader.dataset()) == "VRT"
               ? std::optional(contents_of_vrt(reader.dataset(), bands_.heights))
               : std::nullopt;
  });
  if (!vrt || vrt->has_pixel_function) return std::nullopt;
  std::vector<Rect> parts;
  double cells = 0;
  for (const VrtInput& input : vrt->inputs) {
    if (!input.covers) return std::nullopt;
    cells += static_cast<double>(
        parts.emplace_back(intersection(*input.covers, whole(layout_.size))).cells());
  }
  if (absent_is_void(bands_) || bands_.nodata == 0) return parts;
  if (const auto all = static_cast<double>(layout_.size.cells());
      all > 1e11 && all > 1000 * cells) {
    throw InputError(fmt::format("{} has {:.3g} cells, of which nearly all have no source and read "
                                 "as 0; give --src-nodata 0, or a --bbox.",
                                 path_, all),
                     "src-nodata");
  }
  return std::nullopt;
}

void GdalSource::expect(const std::vector<Rect>& areas) {
  if (!layout_.is_remote() || turn_.any()) return;
  const GdalLog suppressed;  // reading will meet any failure again
  prefetch_ranges(gdal_path_,
                  readers_.with([&](BandReader& reader) { return reader.bytes_of(areas); }));
}

bool GdalSource::read(const Rect& area, const HeightBuffer& cells) {
  return std::visit(
      [&](auto view) { return turn_.any() ? read_turned(area, view) : read_checked(area, view); },
      cells);
}

}  // namespace clino

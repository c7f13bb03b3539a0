#include "io/tiff/tiff_blocks.hpp"

#include <cstring>

#include "core/text.hpp"
#include "io/tiff/predictors.hpp"

namespace clino {
namespace {

template <class Unsigned>
void undo_horizontal_predictor(std::byte* row, Index width) {
  Unsigned sum = 0;
  for (Index x = 0; x < width; ++x, row += sizeof sum) {
    Unsigned step = 0;
    std::memcpy(&step, row, sizeof step);
    sum += step;
    std::memcpy(row, &sum, sizeof sum);
  }
}

}  // namespace

std::unique_ptr<TiffBlocks> TiffBlocks::open(GDALDatasetH dataset) {
  const auto structure = [&](const char* key) {
    return text_of(GDALGetMetadataItem(dataset, key, "IMAGE_STRUCTURE"));
  };
  const std::string path = GDALGetDescription(dataset);
  if (driver_of(dataset) != "GTiff" || GDALGetRasterCount(dataset) != 1 ||
      path.starts_with("/vsistdin"))
    return nullptr;
  if (!is_one_of(structure("COMPRESSION"), {"DEFLATE", "LZW", "ZSTD"})) return nullptr;
  VsiFile file(VSIFOpenL(path.c_str(), "rb"));  // fails if the path names a later directory
  if (!file) return nullptr;
  auto blocks = std::make_unique<TiffBlocks>(std::move(file), dataset);
  return blocks->layout_matches_gdal() ? std::move(blocks) : nullptr;
}

TiffBlocks::TiffBlocks(VsiFile file, GDALDatasetH dataset)
    : path_(GDALGetDescription(dataset)),
      storage_(std::move(file)),
      tiff_(storage_, path_, "rO"),
      blocks_{raster_size(dataset), block_size(GDALGetRasterBand(dataset, 1))},
      cell_bytes_(GDALGetDataTypeSizeBytes(GDALGetRasterDataType(GDALGetRasterBand(dataset, 1)))),
      block_bytes_(blocks_.piece.cells() * cell_bytes_),
      tiled_(TIFFIsTiled(tiff_.get()) != 0) {
  tiff_.require(TIFFGetField(tiff_.get(), TIFFTAG_COMPRESSION, &codec_) == 1 &&
                TIFFGetFieldDefaulted(tiff_.get(), TIFFTAG_PREDICTOR, &predictor_) == 1 &&
                TIFFSetField(tiff_.get(), TIFFTAG_PREDICTOR, PREDICTOR_NONE) == 1);
  if (codec_ == COMPRESSION_LZW) lzw_ = std::make_unique<LzwDecoder>();
}

// Whether the stored blocks have the layout that GDAL reports. They may not: GDAL widens odd bit
// depths and splits some strips, and libtiff reverses bits that are stored in the other fill order.
bool TiffBlocks::layout_matches_gdal() const {
  TIFF* tiff = tiff_.get();
  const auto has = [&](std::uint32_t tag, int wanted) {
    std::uint16_t value = 0;
    return TIFFGetFieldDefaulted(tiff, tag, &value) == 1 && value == wanted;
  };
  return has(TIFFTAG_BITSPERSAMPLE, 8 * cell_bytes_) && has(TIFFTAG_FILLORDER, FILLORDER_MSB2LSB) &&
         (tiled_ ? TIFFTileSize(tiff) : TIFFStripSize(tiff)) == block_bytes_ &&
         (tiled_ ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff)) == blocks_.count();
}

Codec TiffBlocks::gpu_codec() const {
  // One team of GPU threads decodes each block, only about as fast as a CPU core.
  constexpr Index most_bytes = Index{8} << 20;
  if (TIFFIsByteSwapped(tiff_.get()) != 0 || block_bytes_ > most_bytes ||
      predictor_ < PREDICTOR_NONE || predictor_ > PREDICTOR_FLOATINGPOINT ||
      (predictor_ == PREDICTOR_FLOATINGPOINT && cell_bytes_ < 4))
    return Codec::none;
  return lzw_ ? Codec::lzw : codec_ == COMPRESSION_ZSTD ? Codec::zstd : Codec::deflate;
}

std::shared_ptr<StoredFile> TiffBlocks::as_stored(GDALDataType type, bool signed_bytes) const {
  using Number = StoredCells::Number;
  auto file = std::make_shared<StoredFile>();
  file->codec = gpu_codec();
  file->cells = {.number = GDALDataTypeIsFloating(type) != 0 ? Number::floating
                           : signed_bytes || GDALDataTypeIsSigned(type) != 0
                               ? Number::signed_integer
                               : Number::unsigned_integer,
                 .bytes = cell_bytes_,
                 .predictor = predictor_};
  file->blocks = blocks_;
  const std::uint64_t longest = block_bytes_ + block_bytes_ / (lzw_ ? 2 : 4) + 1024;
  for (std::uint32_t index = 0; index < blocks_.count(); ++index) {
    int offset_failed = 0;
    int size_failed = 0;
    file->table.push_back({TIFFGetStrileOffsetWithErr(tiff_.get(), index, &offset_failed),
                           TIFFGetStrileByteCountWithErr(tiff_.get(), index, &size_failed)});
    if (offset_failed != 0 || size_failed != 0 || file->table.back().size > longest) return nullptr;
  }
  file->open = [path = path_]() -> StoredFile::Reader {
    const GdalLog suppressed;  // the CPU will retry a failed read, and report the error
    VsiFile opened(VSIFOpenL(path.c_str(), "rb"));
    return [storage = opened ? std::make_shared<VsiStorage>(std::move(opened)) : nullptr](
               std::uint64_t offset, std::span<std::byte> into) {
      const GdalLog also_suppressed;
      return storage && storage->read(offset, into) == into.size();
    };
  };
  return file;
}

bool TiffBlocks::read(Index column, Index row, void* cells) {
  TIFF* tiff = tiff_.get();
  const auto index = static_cast<std::uint32_t>(row * blocks_.columns() + column);
  if (TIFFGetStrileByteCount(tiff, index) == 0) return false;

  const Index width = blocks_.piece.width;
  const Index row_bytes = width * cell_bytes_;
  const Index bytes = blocks_.at(column, row).height * row_bytes;
  auto* const first = static_cast<std::byte*>(cells);
  const auto stream = [&] { return inflater_.stored_block(tiff_, storage_, index); };
  if ((codec_ == COMPRESSION_ADOBE_DEFLATE || codec_ == COMPRESSION_DEFLATE) &&
      inflater_.inflate(stream(), {first, first + block_bytes_}) <
          static_cast<std::size_t>(bytes)) {
    refuse_block(path_, blocks_.at(column, row));
  }
  const bool by_planes = predictor_ == PREDICTOR_FLOATINGPOINT;
  if (TIFFIsByteSwapped(tiff) != 0 || predictor_ > PREDICTOR_FLOATINGPOINT ||
      (by_planes && cell_bytes_ != 4))
    return false;
  if (lzw_ && !lzw_->decode(stream(), {first, first + bytes})) return false;
  if (codec_ == COMPRESSION_ZSTD &&
      (tiled_ ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, index, cells, bytes) != bytes)
    return false;

  row_.resize(by_planes ? row_bytes : 0);
  for (std::byte* line = first; predictor_ > PREDICTOR_NONE && line < first + bytes;
       line += row_bytes) {
    switch (by_planes ? 0 : cell_bytes_) {
      case 1: undo_horizontal_predictor<std::uint8_t>(line, width); break;
      case 2: undo_horizontal_predictor<std::uint16_t>(line, width); break;
      case 4: undo_horizontal_predictor<std::uint32_t>(line, width); break;
      case 8: undo_horizontal_predictor<std::uint64_t>(line, width); break;
      default: undo_floating_point_predictor(line, width, row_.data());
    }
  }
  return true;
}

}  // namespace clino

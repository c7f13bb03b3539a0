#include "io/tiff/tiff_blocks.hpp"

#include <cstring>
#include <numeric>

#include "core/text.hpp"

namespace clino {
namespace {

using FourWords = std::uint32_t __attribute__((vector_size(16)));
using SixteenBytes = std::uint8_t __attribute__((vector_size(16)));

FourWords add_bytewise(FourWords a, FourWords b) {
  return reinterpret_cast<FourWords>(reinterpret_cast<SixteenBytes>(a) +
                                     reinterpret_cast<SixteenBytes>(b));
}

// Undoes the floating-point predictor for one row. The row is stored as four planes of bytes, the
// most significant first, and each byte is a difference from the previous byte. The bytes are
// interleaved first, so that the four planes' prefix sums can run in parallel, four cells at a
// time.
void undo_floating_point_predictor(const std::uint8_t* __restrict planes, Index width,
                                   std::uint32_t* __restrict cells) {
  for (Index x = 0; x < width; ++x) {
    cells[x] = std::uint32_t{planes[x]} << 24U | std::uint32_t{planes[width + x]} << 16U |
               std::uint32_t{planes[2 * width + x]} << 8U | planes[3 * width + x];
  }
  std::uint32_t start = 0;  // each plane carries on from the end of the one before
  std::uint8_t sum = 0;
  for (unsigned plane = 1; plane < 4; ++plane) {
    sum = std::accumulate(planes + (plane - 1) * width, planes + plane * width, sum);
    start |= std::uint32_t{sum} << (24 - 8 * plane);
  }

  FourWords carry{start, start, start, start};
  const auto sum_up = [&](Index x, Index count) {
    FourWords words{};
    std::memcpy(&words, cells + x, count * sizeof *cells);
    words = add_bytewise(words, __builtin_shufflevector(FourWords{}, words, 3, 4, 5, 6));
    words = add_bytewise(words, __builtin_shufflevector(FourWords{}, words, 2, 3, 4, 5));
    words = add_bytewise(words, carry);
    carry = __builtin_shufflevector(words, words, 3, 3, 3, 3);
    std::memcpy(cells + x, &words, count * sizeof *cells);
  };
  for (Index x = 0; x + 4 <= width; x += 4) sum_up(x, 4);
  sum_up(width / 4 * 4, width % 4);
}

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
  if (lzw_ || TIFFIsByteSwapped(tiff_.get()) != 0 || block_bytes_ > most_bytes ||
      predictor_ < PREDICTOR_NONE || predictor_ > PREDICTOR_FLOATINGPOINT ||
      (predictor_ == PREDICTOR_FLOATINGPOINT && cell_bytes_ < 4))
    return Codec::none;
  return codec_ == COMPRESSION_ZSTD ? Codec::zstd : Codec::deflate;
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
  const std::uint64_t longest = block_bytes_ + block_bytes_ / 4 + 1024;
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

  row_.resize(by_planes ? width : 0);
  for (std::byte* line = first; predictor_ > PREDICTOR_NONE && line < first + bytes;
       line += row_bytes) {
    switch (by_planes ? 0 : cell_bytes_) {
      case 1: undo_horizontal_predictor<std::uint8_t>(line, width); break;
      case 2: undo_horizontal_predictor<std::uint16_t>(line, width); break;
      case 4: undo_horizontal_predictor<std::uint32_t>(line, width); break;
      case 8: undo_horizontal_predictor<std::uint64_t>(line, width); break;
      default:
        undo_floating_point_predictor(reinterpret_cast<const std::uint8_t*>(line), width,
                                      row_.data());
        std::memcpy(line, row_.data(), row_bytes);
    }
  }
  return true;
}

}  // namespace clino

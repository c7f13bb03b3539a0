#include "io/input/band_reader.hpp"

#include <limits>

#include <cpl_conv.h>
#include "core/pipeline/task.hpp"
#include "core/text.hpp"

namespace clino {
namespace {

// The bytes that a reader may leave in GDAL's block cache before it flushes. The cache's own limit
// is global to the process, so a library should not set it.
constexpr Index cache_allowance = Index{4} << 20;

}  // namespace

BandReader::BandReader(Dataset dataset, const Bands& bands)
    : dataset_(std::move(dataset)),
      bands_(bands),
      band_(GDALGetRasterBand(dataset_.get(), bands.heights)),
      by_block_(GDALGetRasterCount(dataset_.get()) == 1 && driver_of(dataset_.get()) != "VRT"),
      own_decoder_(TiffBlocks::open(dataset_.get())) {}

BandReader::~BandReader() {
  const GdalLog suppressed;  // nothing was written, so nothing can be lost
  dataset_.reset();
}

Index BandReader::working_bytes(Size block) const {
  const Index block_bytes = block.cells() * GDALGetDataTypeSizeBytes(bands_.type);
  const Index decoding = 2 * block_bytes * GDALGetRasterCount(dataset());
  return decoding + (by_block_ && !bands_.masked ? 0 : cache_allowance);
}

// GDAL presents some large strips as single rows, which the TIFF's block table does not list.
bool BandReader::lists_its_blocks() {
  return driver_of(dataset()) == "GTiff" &&
         (GDALGetDataCoverageStatus(band_, 0, 0, 1, 1, 0, nullptr) &
          GDAL_DATA_COVERAGE_STATUS_UNIMPLEMENTED) == 0;
}

// Uses the TIFF's block table. GDAL's coverage query would also count holes in a sparse file on
// disk as empty, but those read as zeros, which are valid heights.
double BandReader::stored_fraction(const Rect& area) {
  Index stored = 0;
  const Tiling blocks{raster_size(dataset()), block_size(band_)};
  blocks.for_each_in(area, [&](Index column, Index row) {
    const std::string key = "BLOCK_SIZE_" + std::to_string(column) + "_" + std::to_string(row);
    if (GDALGetMetadataItem(band_, key.c_str(), "TIFF") != nullptr)
      stored += intersection(blocks.at(column, row), area).cells();
  });
  return static_cast<double>(stored) / static_cast<double>(area.cells());
}

std::vector<ByteRange> BandReader::bytes_of(const std::vector<Rect>& areas) {
  std::vector<ByteRange> ranges;
  if (!lists_its_blocks()) return ranges;
  const Tiling blocks{raster_size(dataset()), block_size(band_)};
  for (const Rect& area : areas) {
    blocks.for_each_in(area, [&](Index column, Index row) {
      const auto number = [&](const char* what) {
        const std::string key = fmt::format("BLOCK_{}_{}_{}", what, column, row);
        return static_cast<std::uint64_t>(
            CPLAtoGIntBig(text_of(GDALGetMetadataItem(band_, key.c_str(), "TIFF")).c_str()));
      };
      ranges.push_back({number("OFFSET"), number("SIZE")});
    });
  }
  return ranges;
}

bool BandReader::read_cached(GDALRasterBandH band, const Rect& area, void* cells, GDALDataType type,
                             Index stride) {
  cached_bytes_ += area.cells() * GDALGetDataTypeSizeBytes(GDALGetRasterDataType(band)) *
                   GDALGetRasterCount(dataset());
  // Raw formats have a fast path that returns zeros beyond the end of a truncated file, so disable
  // it.
  const ThreadSetting no_short_cut("GDAL_ONE_BIG_READ", "NO");
  return read_cells(band, area, cells, type, stride);
}

bool BandReader::read_block(Index column, Index row, void* cells) {
  return (own_decoder_ && own_decoder_->read(column, row, cells)) ||
         GDALReadBlock(band_, static_cast<int>(column), static_cast<int>(row), cells) == CE_None;
}

template <class T>
bool BandReader::read_values(const Rect& area, View<T> cells, GDALDataType type) {
  if (!by_block_) return read_cached(band_, area, cells.data, type, cells.stride);

  const Size block = block_size(band_);
  const int stored_bytes = GDALGetDataTypeSizeBytes(bands_.type);
  bool good = true;
  Tiling{{area.right(), area.bottom()}, block}.for_each_in(area, [&](Index column, Index row) {
    const Rect full{column * block.width, row * block.height, block.width, block.height};
    const Rect common = intersection(full, area);
    const View<T> to = cells.part(common.moved(-area.x, -area.y));
    const bool in_place = type == bands_.type && common == full && cells.stride == block.width;
    if (!in_place) block_.resize(ceil_div(block.cells() * stored_bytes, sizeof block_[0]));
    void* decoded = in_place ? static_cast<void*>(to.data) : block_.data();
    good = good && read_block(column, row, decoded);
    for (Index y = 0; good && !in_place && y < common.height; ++y) {
      const Index first = (common.y - full.y + y) * block.width + common.x - full.x;
      GDALCopyWords64(static_cast<std::byte*>(decoded) + first * stored_bytes, bands_.type,
                      stored_bytes, to.row(y), type, sizeof(T), common.width);
    }
  });
  return good;
}

template <class Integer, class Height>
bool BandReader::read_integers(const Rect& area, View<Height> cells, Int128 base) {
  std::vector<Integer> stored(area.cells());
  const View<Integer> view = dense_view(stored.data(), area.size());
  if (!read_values(area, view, bands_.type)) return false;
  for (Index y = 0; y < area.height; ++y) {
    std::transform(view.row(y), view.row(y) + area.width, cells.row(y), [&](Integer value) {
      if (Int128{value} == bands_.integer_nodata) return not_a_number<Height>;
      return base == 0 ? static_cast<Height>(value) : static_cast<Height>(value - base);
    });
  }
  return true;
}

template <class Height>
bool BandReader::read_colours(const Rect& area, View<Height> cells) {
  // Read all three bands in one call, so that a sequential format never has to rewind.
  std::vector<std::uint8_t> colours(3 * area.cells());
  const auto width = static_cast<int>(area.width);
  const auto height = static_cast<int>(area.height);
  cached_bytes_ += std::ssize(colours);
  if (GDALDatasetRasterIOEx(dataset(), GF_Read, static_cast<int>(area.x), static_cast<int>(area.y),
                            width, height, colours.data(), width, height, GDT_Byte, 3, nullptr, 3,
                            3 * area.width, 1, nullptr) != CE_None) {
    return false;
  }
  const std::uint8_t* colour = colours.data();
  for (Index y = 0; y < area.height; ++y) {
    for (Index x = 0; x < area.width; ++x, colour += 3) {
      cells.at(x, y) = static_cast<Height>((colour[0] * 256 + colour[1]) * 256 + colour[2]);
    }
  }
  return true;
}

template <class Height>
bool BandReader::apply_mask(GDALRasterBandH mask, const Rect& area, View<Height> cells) {
  plane_.resize(area.cells());
  if (mask == nullptr || !read_cached(mask, area, plane_.data(), GDT_Float32, area.width))
    return false;
  for (Index y = 0; y < area.height; ++y) {
    std::transform(
        cells.row(y), cells.row(y) + area.width, &plane_[y * area.width], cells.row(y),
        [](Height cell, float opacity) { return opacity > 0 ? cell : not_a_number<Height>; });
  }
  // Flushing a dataset's bands does not flush its mask, so that is done here.
  return cached_bytes_ < cache_allowance || GDALFlushRasterCache(mask) == CE_None;
}

template <class Height>
bool BandReader::read_all(const Rect& area, View<Height> cells, Int128 base) {
  bool good = false;
  if (bands_.rgb) {
    good = read_colours(area, cells);
  } else if (bands_.type == GDT_Int64) {
    good = read_integers<std::int64_t>(area, cells, base);
  } else if (bands_.type == GDT_UInt64) {
    good = read_integers<std::uint64_t>(area, cells, base);
  } else if (bands_.signed_bytes) {
    good = read_integers<std::int8_t>(area, cells, base);
  } else {
    good = read_values(area, cells, std::is_same_v<Height, float> ? GDT_Float32 : GDT_Float64);
  }
  if (good && bands_.alpha != 0)
    good = apply_mask(GDALGetRasterBand(dataset(), bands_.alpha), area, cells);
  if (good && bands_.masked) good = apply_mask(GDALGetMaskBand(band_), area, cells);
  if (cached_bytes_ >= cache_allowance) {
    cached_bytes_ = 0;
    for (int number = 1; good && number <= GDALGetRasterCount(dataset()); ++number) {
      good = GDALFlushRasterCache(GDALGetRasterBand(dataset(), number)) == CE_None;
    }
  }
  return good;
}

bool BandReader::read(const Rect& area, View<float> cells, Int128 base) {
  return read_all(area, cells, base);
}

bool BandReader::read(const Rect& area, View<double> cells, Int128 base) {
  return read_all(area, cells, base);
}

}  // namespace clino

#pragma once

#include <cstdint>
#include <vector>

#include "core/pipeline/source.hpp"
#include "io/input/bands.hpp"
#include "io/tiff/tiff_blocks.hpp"

namespace clino {

// One thread's handle on a dataset. Methods that return false leave the reason in its GdalLog.
class BandReader {
 public:
  BandReader(Dataset dataset, const Bands& bands);
  ~BandReader();
  BandReader(const BandReader&) = delete;
  BandReader& operator=(const BandReader&) = delete;

  // Reads stored values; masked cells become NaN. 64-bit integers come less `base`, so that they
  // fit a double, and with nodata as NaN, because only here can it be told from its neighbours.
  bool read(const Rect& area, View<float> cells, Int128 base);
  bool read(const Rect& area, View<double> cells, Int128 base);

  // A GeoTIFF that lists its blocks may be sparse, and store only a share of an area.
  bool lists_its_blocks();
  double stored_fraction(const Rect& area);

  // Where a GeoTIFF stores the blocks of these areas; nothing for another format.
  std::vector<ByteRange> bytes_of(const std::vector<Rect>& areas);

  // The memory that a reader takes, at most.
  [[nodiscard]] Index working_bytes(Size block) const;

  [[nodiscard]] GDALDatasetH dataset() const { return dataset_.get(); }
  [[nodiscard]] GDALRasterBandH band() const { return band_; }
  [[nodiscard]] const TiffBlocks* tiff_blocks() const { return own_decoder_.get(); }  // may be null

 private:
  template <class Height>
  bool read_all(const Rect& area, View<Height> cells, Int128 base);
  template <class T>
  bool read_values(const Rect& area, View<T> cells, GDALDataType type);
  template <class Integer, class Height>
  bool read_integers(const Rect& area, View<Height> cells, Int128 base);
  template <class Height>
  bool read_colours(const Rect& area, View<Height> cells);
  template <class Height>
  bool apply_mask(GDALRasterBandH mask, const Rect& area, View<Height> cells);
  bool read_block(Index column, Index row, void* cells);
  bool read_cached(GDALRasterBandH band, const Rect& area, void* cells, GDALDataType type,
                   Index stride);

  Dataset dataset_;
  Bands bands_;
  GDALRasterBandH band_;
  bool by_block_;  // straight from the driver, past GDAL's cache
  std::unique_ptr<TiffBlocks> own_decoder_;
  Index cached_bytes_ = 0;
  std::vector<std::uint64_t> block_;
  std::vector<float> plane_;
};

}  // namespace clino

#pragma once

#include <cstdint>
#include <vector>

#include "core/pipeline/source.hpp"
#include "io/input/bands.hpp"
#include "io/tiff/tiff_blocks.hpp"

namespace clino {

// One thread's handle on a dataset. A read that returns false leaves the reason in that thread's
// GdalLog.
class BandReader {
 public:
  BandReader(Dataset dataset, const Bands& bands);
  ~BandReader();
  BandReader(const BandReader&) = delete;
  BandReader& operator=(const BandReader&) = delete;

  // Reads stored values; masked cells become NaN. For 64-bit integers, `base` is subtracted so that
  // the values fit a double. Their nodata becomes NaN here too, because after the conversion it
  // could not be told from nearby values.
  bool read(const Rect& area, View<float> cells, Int128 base);
  bool read(const Rect& area, View<double> cells, Int128 base);

  // Whether the dataset is a GeoTIFF whose block table is available. Such a file may be sparse.
  bool lists_its_blocks();
  // The fraction of `area` that lies in blocks present in the file. Requires lists_its_blocks().
  double stored_fraction(const Rect& area);

  // The byte ranges of the blocks under these areas. Empty unless lists_its_blocks().
  std::vector<ByteRange> bytes_of(const std::vector<Rect>& areas);

  // An upper bound on the memory that one reader uses.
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
  bool by_block_;  // read blocks straight from the driver, bypassing GDAL's cache
  std::unique_ptr<TiffBlocks> own_decoder_;
  Index cached_bytes_ = 0;
  std::vector<std::uint64_t> block_;
  std::vector<float> plane_;
};

}  // namespace clino

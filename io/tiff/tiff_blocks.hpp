#pragma once

#include <memory>
#include <vector>

#include "core/pipeline/stored.hpp"
#include "gdal/calls.hpp"
#include "io/tiff/inflater.hpp"
#include "io/tiff/lzw.hpp"
#include "io/tiff/vsi_storage.hpp"

namespace clino {

// Decodes the blocks of common compressed, single-band GeoTIFFs instead of libtiff, for three
// reasons. libtiff accepts a damaged DEFLATE stream that is long enough, without verifying its
// checksum. Its LZW decoder is slower. And it undoes the floating-point predictor a byte at a time,
// which takes longer than inflating.
class TiffBlocks {
 public:
  // Returns null if the dataset is not such a GeoTIFF.
  static std::unique_ptr<TiffBlocks> open(GDALDatasetH dataset);

  TiffBlocks(VsiFile file, GDALDatasetH dataset);

  // Decodes a whole block into `cells`. Returns false if GDAL must read the block instead. Throws
  // InputError if the block is damaged.
  bool read(Index column, Index row, void* cells);

  // Returns the codec  if a GPU can decode these blocks, and otherwise Codec::none.
  [[nodiscard]] Codec gpu_codec() const;

  // Describes the file's blocks for a GPU to decode. Returns null if the table of block offsets and
  // sizes is unreadable or implausible. The caller must fill in the nodata value.
  [[nodiscard]] std::shared_ptr<StoredFile> as_stored(GDALDataType type, bool signed_bytes) const;

 private:
  [[nodiscard]] bool layout_matches_gdal() const;

  std::string path_;
  VsiStorage storage_;
  TiffFile tiff_;
  Tiling blocks_;
  int cell_bytes_;
  Index block_bytes_;
  bool tiled_;
  std::uint16_t codec_ = 0;
  std::uint16_t predictor_ = 1;
  Inflater inflater_;
  std::unique_ptr<LzwDecoder> lzw_;

  std::vector<std::byte> row_;
};

}  // namespace clino

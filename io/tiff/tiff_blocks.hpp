#pragma once

#include <memory>
#include <vector>

#include "core/pipeline/stored.hpp"
#include "gdal/calls.hpp"
#include "io/tiff/inflater.hpp"
#include "io/tiff/lzw.hpp"
#include "io/tiff/vsi_storage.hpp"

namespace clino {

// Decodes the blocks of the usual compressed, one-band GeoTIFFs in libtiff's place. That accepts a
// damaged DEFLATE stream as long as it is not too short, checksum unseen; its LZW is slower; and it
// undoes the floating-point predictor a byte at a time, which takes longer than inflating.
class TiffBlocks {
 public:
  // Null for any other dataset.
  static std::unique_ptr<TiffBlocks> open(GDALDatasetH dataset);

  TiffBlocks(VsiFile file, GDALDatasetH dataset);

  // Fills a whole block, or returns false to leave it to GDAL. Throws InputError for damage.
  bool read(Index column, Index row, void* cells);

  // DEFLATE or ZSTD if a GPU can decode these blocks, or else none.
  [[nodiscard]] Codec gpu_codec() const;

  // Null if its table is unsound. Nodata is left for the caller to fill in.
  [[nodiscard]] std::shared_ptr<StoredFile> as_stored(GDALDataType type, bool signed_bytes) const;

 private:
  [[nodiscard]] bool blocks_are_gdals() const;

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

  std::vector<std::uint32_t> row_;
};

}  // namespace clino

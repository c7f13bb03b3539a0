#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "io/output/description.hpp"

namespace clino {

class Compressor;

// Encodes cells as the bytes of a TIFF block: packing, predictor, then compression. Not
// thread-safe.
class BlockEncoder {
 public:
  BlockEncoder(Size block, const Compression& compression, const CellFormat& format);
  ~BlockEncoder();

  // Returns the encoded block. If `cells` is smaller than a block, it is padded with nodata. The
  // result points into `storage`, or into `cells` if they need no encoding.
  std::span<const std::byte> encode(View<const float> cells, std::vector<std::byte>& storage);

 private:
  Size block_;
  int predictor_;
  CellFormat format_;
  std::unique_ptr<Compressor> compressor_;
  std::vector<float> row_;
  std::vector<float> packed_;
  std::vector<std::byte> predicted_;
};

}  // namespace clino

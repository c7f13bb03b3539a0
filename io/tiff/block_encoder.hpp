#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "io/output/description.hpp"

namespace clino {

class Compressor;

// Turns cells into the bytes of a TIFF block. One thread at a time may use it.
class BlockEncoder {
 public:
  BlockEncoder(Size block, const Compression& compression, const CellFormat& format);
  ~BlockEncoder();

  // `cells` may be smaller than a block. The result lies in `storage`, or is `cells` itself.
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

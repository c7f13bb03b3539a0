#pragma once

#include <optional>

#include "core/platform/file.hpp"
#include "io/tiff/block_sink.hpp"
#include "io/tiff/tiff_file.hpp"

namespace clino {

// Appends already encoded blocks to a skeleton TIFF (see skeleton.hpp).
class TiffWriter {
 public:
  // In a COG, each block is preceded by its length and followed by a copy of its last four bytes,
  // so that a reader can fetch it without reading TileByteCounts.
  TiffWriter(const Path& skeleton, const std::string& output, bool cloud_optimised);

  File& file() { return file_; }

  // Selects the level that write() adds blocks to. Level 0, the default, is the full raster.
  void choose_level(int level);

  void write(Index block, std::span<const std::byte> bytes);

  void close();

 private:
  std::string output_;
  bool cloud_optimised_;
  File file_;
  std::optional<TiffFile> tiff_;
};

}  // namespace clino

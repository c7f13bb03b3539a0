#pragma once

#include <optional>

#include "core/platform/file.hpp"
#include "io/tiff/block_sink.hpp"
#include "io/tiff/tiff_file.hpp"

namespace clino {

// Fills a skeleton with blocks that are already encoded.
class TiffWriter {
 public:
  // In a COG, each block stands between its length and a copy of its last four bytes, so that a
  // reader can fetch it without its entry in the list of lengths.
  TiffWriter(const std::filesystem::path& skeleton, const std::string& output,
             bool cloud_optimised);

  File& file() { return file_; }

  // 0 is the full raster, and is chosen at first.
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

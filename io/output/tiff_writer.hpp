#pragma once

#include <optional>

#include "io/output/posix_file.hpp"
#include "io/output/tile_sink.hpp"

namespace clino {

// Fills a skeleton with tiles that are already encoded.
class TiffWriter {
 public:
  // In a COG, each tile stands between its length and a copy of its last four bytes, so that a
  // reader can fetch it without its entry in the list of lengths.
  TiffWriter(const std::filesystem::path& skeleton, const std::string& output,
             bool cloud_optimised);

  PosixFile& file() { return file_; }

  // 0 is the full raster, and is chosen at first.
  void choose_level(int level);

  void write(Index tile, std::span<const std::byte> bytes);

  void close();

 private:
  std::string output_;
  bool cloud_optimised_;
  PosixFile file_;
  std::optional<TiffFile> tiff_;
};

}  // namespace clino

#include "io/tiff/tiff_writer.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"

namespace clino {

TiffWriter::TiffWriter(const Path& skeleton, const std::string& output, bool cloud_optimised)
    : output_(output), cloud_optimised_(cloud_optimised), file_(skeleton, output) {
  tiff_.emplace(file_, output_, "r+");
}

void TiffWriter::choose_level(int level) {
  const TiffFile& tiff = tiff_.value();
  tiff.require(TIFFFlush(tiff.get()) == 1 && TIFFSetDirectory(tiff.get(), level) == 1);
}

void TiffWriter::write(Index block, std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  const TiffFile& tiff = tiff_.value();
  if (TIFFIsBigTIFF(tiff.get()) == 0 && file_.size() + bytes.size() + 8 > UINT32_MAX) {
    throw OutputError(
        fmt::format("{} would pass the 4 GiB of a classic TIFF; leave out --co BIGTIFF=NO.",
                    output_),
        "co");
  }
  const auto length = static_cast<std::uint32_t>(bytes.size());
  if (cloud_optimised_) file_.append(std::as_bytes(std::span(&length, 1)));
  tiff.require(TIFFWriteRawTile(tiff.get(), block, const_cast<std::byte*>(bytes.data()), length) ==
               length);
  if (cloud_optimised_) file_.append(bytes.last(4));
}

void TiffWriter::close() {
  const TiffFile& tiff = tiff_.value();
  tiff.require(TIFFFlush(tiff.get()) == 1);
  tiff_.reset();
  file_.close();
}

}  // namespace clino

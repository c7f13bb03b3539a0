#include "io/tiff/cog_skeleton.hpp"

#include "core/text.hpp"
#include "io/tiff/compressor.hpp"
#include "io/tiff/tiff_file.hpp"

namespace clino {
namespace {

// GDAL's readers look for this text between the TIFF header and the first directory. The last
// space is room for GDAL to turn NO into YES if the file is edited.
std::string layout_notice(bool has_several_bands) {
  const std::string items = fmt::format(
      "LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\nBLOCK_LEADER=SIZE_AS_UINT4\n"
      "BLOCK_TRAILER=LAST_4_BYTES_REPEATED\n{}KNOWN_INCOMPATIBLE_EDITION=NO\n ",
      has_several_bands ? "INTERLEAVE=BAND\n" : "");
  return fmt::format("GDAL_STRUCTURAL_METADATA_SIZE={:06} bytes\n{}", items.size(), items);
}

// Copies a tag that libtiff has no built-in definition for. Whether libtiff passes a count with the
// values depends on whether GDAL has registered the tag.
void copy_tag(const TiffFile& from, const TiffFile& to, std::uint32_t tag) {
  const TIFFField* field = TIFFFindField(from.get(), tag, TIFF_ANY);
  if (field == nullptr) return;
  const bool counted = TIFFFieldPassCount(field) != 0;
  if (TIFFFindField(to.get(), tag, TIFF_ANY) == nullptr) {
    const auto count = static_cast<short>(TIFFFieldReadCount(field));
    const TIFFFieldInfo info{tag,          count, count,   TIFFFieldDataType(field),
                             FIELD_CUSTOM, 1,     counted, const_cast<char*>("GeoTIFF")};
    to.require(TIFFMergeFieldInfo(to.get(), &info, 1) == 0);
  }
  void* values = nullptr;
  const auto copy_counted = [&](auto count) {
    return TIFFGetField(from.get(), tag, &count, &values) != 1 ||
           TIFFSetField(to.get(), tag, count, values) == 1;
  };
  if (counted) {
    to.require(TIFFFieldReadCount(field) == TIFF_VARIABLE2 ? copy_counted(std::uint32_t{})
                                                           : copy_counted(std::uint16_t{}));
  } else if (TIFFGetField(from.get(), tag, &values) == 1) {
    to.require(TIFFSetField(to.get(), tag, values) == 1);
  }
}

}  // namespace

void write_cog_skeleton(File& plain, File& cog, const std::string& output,
                        const std::vector<Size>& levels, Size block,
                        const Compression& compression) {
  const TiffFile from(plain, output, "rD");
  const TiffFile to(cog, output, TIFFIsBigTIFF(from.get()) != 0 ? "wl8" : "wl");
  TIFF* tiff = to.get();
  std::uint16_t bands = 1;
  from.require(TIFFGetFieldDefaulted(from.get(), TIFFTAG_SAMPLESPERPIXEL, &bands) == 1);
  const std::vector<std::uint16_t> extra_bands(bands - 1, EXTRASAMPLE_UNSPECIFIED);
  const std::string notice = layout_notice(bands > 1);
  cog.append(std::as_bytes(std::span(notice)));

  const auto set = [&](std::uint32_t tag, Index value) {
    to.require(TIFFSetField(tiff, tag, static_cast<std::uint32_t>(value)) == 1);
  };
  for (const Size& size : levels) {
    set(TIFFTAG_IMAGEWIDTH, size.width);
    set(TIFFTAG_IMAGELENGTH, size.height);
    set(TIFFTAG_TILEWIDTH, block.width);
    set(TIFFTAG_TILELENGTH, block.height);
    set(TIFFTAG_SAMPLESPERPIXEL, bands);
    if (bands > 1)
      to.require(TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, bands - 1, extra_bands.data()) == 1);
    for (const std::uint32_t tag :
         {TIFFTAG_BITSPERSAMPLE, TIFFTAG_SAMPLEFORMAT, TIFFTAG_PHOTOMETRIC, TIFFTAG_PLANARCONFIG,
          TIFFTAG_COMPRESSION}) {
      std::uint16_t value = 0;
      from.require(TIFFGetFieldDefaulted(from.get(), tag, &value) == 1);
      set(tag, value);
    }
    if (std::uint16_t *red = nullptr, *green = nullptr, *blue = nullptr;
        TIFFGetField(from.get(), TIFFTAG_COLORMAP, &red, &green, &blue) == 1) {
      to.require(TIFFSetField(tiff, TIFFTAG_COLORMAP, red, green, blue) == 1);
    }
    if (compression.predictor > 1) set(TIFFTAG_PREDICTOR, compression.predictor);
    if (compression.codec >= Codec::lerc)
      set(TIFFTAG_LERC_ADD_COMPRESSION, lerc_second_stage(compression.codec));
    copy_tag(from, to, TIFFTAG_GDAL_NODATA);
    if (&size == &levels.front()) {
      // Pixel scale, tie points, transformation, the three GeoKey tags, and GDAL's metadata.
      for (const std::uint32_t tag :
           {33550, 33922, 34264, 34735, 34736, 34737, TIFFTAG_GDAL_METADATA})
        copy_tag(from, to, tag);
    } else {
      set(TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
    }
    // The directories go first and together, so that one small request fetches them all.
    to.require(TIFFDeferStrileArrayWriting(tiff) == 1 && TIFFWriteCheck(tiff, 1, "clino") == 1 &&
               TIFFWriteDirectory(tiff) == 1);
  }
  for (std::size_t level = 0; level < levels.size(); ++level) {
    to.require(TIFFSetDirectory(tiff, level) == 1 && TIFFForceStrileArrayWriting(tiff) == 1);
  }
}

}  // namespace clino

#include "io/tiff/skeleton.hpp"

#include "clino/errors.hpp"
#include "core/platform/file_system.hpp"
#include "core/text.hpp"
#include "geo/crs.hpp"
#include "io/tiff/cog_skeleton.hpp"
#include "io/tiff/compressor.hpp"
#include "io/tiff/late_metadata.hpp"

namespace clino {
namespace {

bool needs_big_tiff(const std::vector<Size>& levels, const TiffLayout& layout, Size block,
                    Index cell_bytes) {
  double bytes = 0;
  for (const Size level : levels) {
    bytes += static_cast<double>(Tiling{level, block}.count()) *
             static_cast<double>(cell_bytes * block.cells() + 64);
  }
  // The worst-case expansion of a block by each codec.
  const Codec codec = layout.compression.codec;
  const double swelling = codec == Codec::none  ? 1
                          : codec == Codec::lzw ? 1.5
                          : codec > Codec::lzw  ? 1.1
                                                : 1.01;
  return bytes * swelling > 4.29e9;
}

std::vector<std::string> creation_options(const TiffLayout& layout, Size block, bool big) {
  const auto [codec, predictor, level, max_error] = layout.compression;
  std::vector<std::string> options = layout.tag_options;
  options.insert(options.end(),
                 {"SPARSE_OK=TRUE", big ? "BIGTIFF=YES" : "BIGTIFF=NO",
                  fmt::format("COMPRESS={}", codec_names.at(static_cast<int>(codec))), "TILED=YES",
                  "ENDIANNESS=LITTLE", fmt::format("BLOCKXSIZE={}", block.width),
                  fmt::format("BLOCKYSIZE={}", block.height)});
  if (max_error > 0) options.push_back(fmt::format("MAX_Z_ERROR={}", max_error));
  if (predictor > 1) options.push_back(fmt::format("PREDICTOR={}", predictor));
  return options;
}

}  // namespace

std::vector<Size> level_sizes(Size raster, const TiffLayout& layout, Size block) {
  std::vector<Size> levels{raster};
  const auto wants_another = [&](Size last) {
    if (!layout.cloud_optimised) return false;
    if (layout.overviews) return std::ssize(levels) <= *layout.overviews && last.cells() > 1;
    return last.width > block.width || last.height > block.height;
  };
  while (wants_another(levels.back())) {
    levels.push_back({ceil_div(levels.back().width, 2), ceil_div(levels.back().height, 2)});
  }
  return levels;
}

void write_skeleton(const Path& path, const std::string& output, const Description& description,
                    const CellFormat& cells, const TiffLayout& layout, Size block) {
  const Size size = description.place.size;
  const std::vector<Size> levels = level_sizes(size, layout, block);
  CPLStringList options = list_of(
      creation_options(layout, block,
                       layout.big.value_or(needs_big_tiff(
                           levels, layout, block, cells.cell_bytes() * description.band_count()))));
  if (!description.bands.empty()) options.SetNameValue("INTERLEAVE", "BAND");
  const std::string failure = fmt::format("Cannot create {}", output);
  const GdalLog log;
  const ThreadSetting checked_already("CHECK_DISK_FREE_SPACE", "NO");
  const ThreadSetting byte_order("GDAL_TIFF_ENDIANNESS", "LITTLE");
  Dataset dataset(GDALCreate(GDALGetDriverByName("GTiff"), path.c_str(),
                             static_cast<int>(size.width), static_cast<int>(size.height),
                             description.band_count(),
                             GDALGetDataTypeByName(type_name(cells).c_str()), options.List()));
  log.require<OutputError>(dataset && describe_dataset(dataset.get(), description, cells), failure);
  dataset.reset();
  // A TIFF's colour table has no alpha. When colours are set on a file that is open read-only, GDAL
  // writes them to the .aux.xml, which does keep alpha.
  if (std::ranges::any_of(description.categories, &Category::is_clear)) {
    const Dataset again = open_raster(path);
    log.require<OutputError>(
        again && set_colours(GDALGetRasterBand(again.get(), 1), description.categories), failure);
  }
  log.require_no_failure<OutputError>(failure);
  if (!layout.cloud_optimised) return;

  // The COG takes the plain skeleton's name, so that any side file from GDAL still belongs to it.
  const Path aside = path.parent_path() / "plain.clino-tmp";
  if (const std::error_code error = rename_file(path, aside)) fail_to_write(output, error);
  File plain(aside, output);
  File cog(path, output);
  write_cog_skeleton(plain, cog, output, levels, block, layout.compression);
  cog.close();
  plain.close();
  std::filesystem::remove(aside);
}

}  // namespace clino

#include "io/tiff/deflate_check.hpp"

#include "core/text.hpp"
#include "geo/matrix.hpp"
#include "io/tiff/inflater.hpp"
#include "io/tiff/vsi_storage.hpp"

namespace clino {

bool is_deflate_tiff(GDALDatasetH dataset) {
  return driver_of(dataset) == "GTiff" &&
         text_of(GDALGetMetadataItem(dataset, "COMPRESSION", "IMAGE_STRUCTURE")) == "DEFLATE";
}

void DeflateCheck::verify(const Rect& area) {
  for (std::size_t k = 0; k < sources_.size(); ++k) {
    Rect cells = whole(sources_[k].size);
    if (const auto& to_input = sources_[k].to_input) {
      const MapPoint first =
          cell_point(*to_input, {static_cast<double>(area.x), static_cast<double>(area.y)});
      const MapPoint end = cell_point(
          *to_input, {static_cast<double>(area.right()), static_cast<double>(area.bottom())});
      const auto x = static_cast<Index>(std::floor(first.x));
      const auto y = static_cast<Index>(std::floor(first.y));
      cells = intersection(cells, {x, y, static_cast<Index>(std::ceil(end.x)) - x,
                                   static_cast<Index>(std::ceil(end.y)) - y});
    }
    if (!cells.empty()) verify(k, cells);
  }
}

void DeflateCheck::verify(std::size_t source, const Rect& cells) {
  const auto& [path, size, band, to_input] = sources_[source];
  Done& done = done_[source];
  if (const std::scoped_lock lock(mutex_);
      std::exchange(done.all, done.all || cells == whole(size)))
    return;

  VsiFile file(VSIFOpenL(path.c_str(), "rb"));
  if (!file) return;  // the path names a later TIFF directory, not a file
  VsiStorage storage(std::move(file));
  const TiffFile tiff(storage, path, "rOc");
  std::uint16_t planar = 0;
  std::uint16_t samples = 1;
  std::uint16_t bit_order = 0;
  auto width = static_cast<std::uint32_t>(size.width);
  std::uint32_t height = 0;
  const bool tiled = TIFFIsTiled(tiff.get()) != 0;
  tiff.require(TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_PLANARCONFIG, &planar) == 1 &&
               TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_SAMPLESPERPIXEL, &samples) == 1 &&
               TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_FILLORDER, &bit_order) == 1 &&
               TIFFGetFieldDefaulted(tiff.get(), tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
                                     &height) == 1 &&
               (!tiled || TIFFGetField(tiff.get(), TIFFTAG_TILEWIDTH, &width) == 1));
  if (bit_order != FILLORDER_MSB2LSB) return;

  const Tiling blocks{size, {width, height}};
  const int planes = planar == PLANARCONFIG_SEPARATE ? samples : 1;
  const auto claim = [&](Index block) {
    const std::scoped_lock lock(mutex_);
    done.blocks.resize(planes * blocks.count());
    const bool is_new = !done.blocks[block];
    done.blocks[block] = true;
    return is_new;
  };
  Inflater inflater;
  std::vector<std::byte> plain;
  for (int plane = 0; plane < planes; ++plane) {
    if (planes > 1 && band != 0 && plane != band - 1) continue;
    blocks.for_each_in(cells, [&](Index column, Index row) {
      const Index block = plane * blocks.count() + row * blocks.columns() + column;
      if (!claim(block)) return;
      const std::span<const std::byte> stream = inflater.stored_block(tiff, storage, block);
      if (stream.empty()) return;  // a sparse block, or a truncation that GDAL will report
      plain.resize(tiled ? TIFFTileSize(tiff.get()) : TIFFStripSize(tiff.get()));
      if (!inflater.inflate(stream, plain)) refuse_block(path, blocks.at(column, row));
    });
  }
}

}  // namespace clino

#include "io/output/driver_copy.hpp"

#include "core/progress.hpp"
#include "core/text.hpp"
#include "gdal/calls.hpp"

namespace clino {
namespace {

// Some drivers do not check their writes, and a clean close proves nothing.
bool reads_back(const std::string& path, const Progress& keep_going) {
  const Dataset dataset = open_raster(path);
  if (!dataset || GDALGetRasterCount(dataset.get()) == 0) return dataset != nullptr;
  GDALRasterBandH band = GDALGetRasterBand(dataset.get(), 1);
  const Tiling blocks{raster_size(dataset.get()), block_size(band)};
  std::vector<double> block(blocks.piece.cells());
  bool good = true;
  blocks.for_each_in(whole(blocks.raster), [&](Index column, Index row) {
    report(keep_going, 1);
    good = good && GDALReadBlock(band, static_cast<int>(column), static_cast<int>(row),
                                 block.data()) == CE_None;
  });
  return good;
}

}  // namespace

void copy_with_driver(const std::filesystem::path& geotiff, const Format& format,
                      const StagedFile& staged, Warnings& warnings, const Progress& keep_going) {
  const std::string failure = fmt::format("Cannot write {} as {}", staged.output(), format.driver);
  {
    const GdalLog log;
    const Dataset source = open_raster(geotiff);
    log.require<OutputError>(source != nullptr, failure);
    ProgressRelay relay(at_its_end(keep_going));
    Dataset copy(GDALCreateCopy(GDALGetDriverByName(format.driver.c_str()), staged.file().c_str(),
                                source.get(), TRUE, list_of(as_pairs(format.options)).List(),
                                ProgressRelay::ask, &relay));
    const bool created = copy != nullptr;
    copy.reset();
    relay.rethrow();
    log.require<OutputError>(created, failure);
    for (const std::string& warning : log.warnings()) {
      for (const auto& [key, value] : format.options) {
        if (contains(warning, key))
          throw UsageError(fmt::format("--co {} cannot be honoured ({}).", key, warning));
      }
    }
    log.pass_warnings_to(warnings, staged.output());
  }
  const GdalLog log;
  log.require<OutputError>(reads_back(staged.file(), keep_going),
                           failure + ": it does not read back");
}

}  // namespace clino

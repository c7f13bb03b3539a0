#include "io/band_pairs.hpp"

#include "core/text.hpp"
#include "gdal/calls.hpp"
#include "gdal/session.hpp"
#include "io/input/open_dataset.hpp"
#include "io/output/description.hpp"

namespace clino {
namespace {

struct StoredBands {
  std::vector<StoredBand> all;
  bool are_variables = false;
};

StoredBands bands_of(const std::string& path, const Progress& keep_going) {
  const GdalLog log;
  Warnings ignored;
  const Dataset file =
      log.with_root_cause([&] { return open_dataset(path, 1, ignored, keep_going).dataset; });
  StoredBands bands;
  for (int k = 1; k <= GDALGetRasterCount(file.get()); ++k) {
    bands.all.push_back(
        {path, k, variable_name_of(text_of(GDALGetDescription(GDALGetRasterBand(file.get(), k))))});
  }
  if (!bands.all.empty()) return bands;
  for (const std::string& part : subdatasets_of(file.get())) {
    const std::string name = part.substr(part.find_last_of(":/") + 1);
    // An older GDAL lists all of a Zarr store's arrays: this scalar, and the axes as single rows.
    if (name == "spatial_ref") continue;
    const Dataset variable = open_raster(part);
    log.require_read(variable != nullptr, fmt::format("Cannot open {}", part));
    if (GDALGetRasterYSize(variable.get()) == 1) continue;
    for (int k = 1; k <= GDALGetRasterCount(variable.get()); ++k)
      bands.all.push_back({part, k, name});
    bands.are_variables = true;
  }
  if (bands.all.empty()) throw InputError(fmt::format("{} has no raster band.", path));
  return bands;
}

}  // namespace

BandPairs paired_bands(const std::string& a, const std::string& b, const Progress& keep_going) {
  const StoredBands of_a = bands_of(a, keep_going);
  StoredBands of_b = bands_of(b, keep_going);
  BandPairs pairs;
  if (of_a.all.size() != of_b.all.size())
    pairs.mismatch = fmt::format("A has {} bands and B has {}.", of_a.all.size(), of_b.all.size());
  const bool by_name = of_a.are_variables || of_b.are_variables;
  for (const StoredBand& band : of_a.all) {
    const auto partner =
        by_name ? std::ranges::find(of_b.all, band.name, &StoredBand::name) : of_b.all.begin();
    if (partner != of_b.all.end()) {
      pairs.all.emplace_back(band, *partner);
      of_b.all.erase(partner);
    } else if (by_name) {
      pairs.mismatch = fmt::format("Only A has a band or variable named \"{}\".", band.name);
    }
  }
  return pairs;
}

}  // namespace clino

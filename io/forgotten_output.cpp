#include "io/forgotten_output.hpp"

#include "clino/errors.hpp"
#include "core/platform/file_system.hpp"
#include "core/text.hpp"
#include "io/input/gdal_source.hpp"
#include "io/tiles/tile_outputs.hpp"

namespace clino {
namespace {

namespace fs = std::filesystem;

bool lies_beside(const Input& input, const std::string& output) {
  std::error_code ignored;
  const auto folder_of = [&](const std::string& path) {
    return absolute_path(path, ignored).parent_path();
  };
  return std::ranges::any_of(input.paths(), [&](const std::string& path) {
    return fs::equivalent(folder_of(path), folder_of(output), ignored);
  });
}

std::vector<double> heights_in(Source& source, const Rect& area) {
  std::vector<double> doubles(area.cells(), NAN);
  std::vector<float> floats(area.cells(), NAN);
  if (source.layout().is_double) {
    source.read(area, dense_view(doubles.data(), area.size()));
  } else if (source.read(area, dense_view(floats.data(), area.size()))) {
    doubles.assign(floats.begin(), floats.end());
  }
  return doubles;
}

// Whether two rasters of the same size could be surveys of the same ground, judged by comparing one
// patch of each.
bool are_alike(Source& one, Source& other) {
  const Size size = one.layout().size;
  // A sequential format must be read from its start, and the job will read it again, so take only
  // its first rows.
  const Rect patch = intersection(whole(size), one.layout().concurrent
                                                   ? Rect{size.width / 3, size.height / 3, 256, 256}
                                                   : Rect{0, 0, size.width, 16});
  const std::vector<double> these = heights_in(one, patch);
  const std::vector<double> those = heights_in(other, patch);
  double apart = 0;
  double height = 0;
  for (std::size_t k = 0; k < these.size(); ++k) {
    if (!(std::abs(these[k]) + std::abs(those[k]) < height_limit)) continue;
    apart += std::abs(these[k] - those[k]);
    height += std::abs(these[k]);
  }
  return apart < height / 4;
}

}  // namespace

void refuse_forgotten_output(const Input& input, const Dem& dem, const std::string& output) {
  std::error_code ignored;
  if (!dem.place.transform || !fs::is_regular_file(output, ignored) || !lies_beside(input, output))
    return;
  try {
    Warnings suppressed;
    const GdalLog log;
    RasterFile file = open_raster_file(
        output, {{.band = 1, .trust_heights = true}, North::grid, false, suppressed, {}});
    if (!file.place.transform || written_by_clino(file.input.dataset.get())) return;

    // Tiles of latitude and longitude may have wider cells nearer the poles.
    const GeoTransform cells = through(inverse_of(*dem.place.transform), *file.place.transform);
    if (!(std::abs(cells[5] - 1) < 1e-3 && std::abs(cells[2]) + std::abs(cells[4]) < 1e-3)) return;
    const bool same_extent = file.place.size == dem.place.size &&
                             same_grid(*dem.place.transform, *file.place.transform, dem.place.size);
    if (GdalSource old(std::move(file), 0, {}, suppressed);
        same_extent && !are_alike(*dem.source, old))
      return;
  } catch (const InputError&) {
    return;  // the output does not open as a DEM
  }
  throw OutputError(
      fmt::format("{} lies beside the input on its grid and is not clino's, so it looks like a DEM "
                  "and not an output; name an output after it, or remove it first.",
                  output));
}

}  // namespace clino

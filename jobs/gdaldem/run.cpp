// Reproduces gdaldem's results with clino's pipeline. All of gdaldem's quirks are confined to this
// folder and io/gdaldem/. Most of them amount to a different metric.

#include "clino/gdaldem.hpp"
#include "core/text.hpp"
#include "io/gdaldem/as_gdaldem.hpp"
#include "io/session.hpp"
#include "jobs/device_policy.hpp"
#include "jobs/gdaldem/edges.hpp"
#include "jobs/gdaldem/flags.hpp"
#include "jobs/job.hpp"
#include "jobs/report.hpp"
#include "kernels/backends.hpp"
#include "kernels/catalogue.hpp"

namespace clino::like_gdaldem {
namespace {

Warps warps_of(const std::string& mode) {
  if (mode == "roughness") return Warps::none;
  return is_one_of(mode, {"slope", "hillshade"}) ? Warps::rotated : Warps::rotated_and_south_up;
}

// Returns the metric that gdaldem uses. Its aspect ignores the cell size.
Matrix metric_of(const Flags& flags, const SeenByGdaldem& dem) {
  if (flags.mode == "aspect") return {1, 0, 0, -1};
  const GeoTransform cells = dem.place.transform.value_or(GeoTransform{0, 1, 0, 0, 0, 1});
  const CellSize scale = flags.scale.value_or(dem.scale);
  return {1 / (cells[1] * scale.x), 0, 0, 1 / (cells[5] * scale.y)};
}

// Whether the metric `used`, in place of `right`, would put the mode's results off by more than 1%
// or half a degree for some direction of slope.
bool misjudges(const std::string& mode, const Matrix& used, const Matrix& right) {
  const Matrix error = used * right.inverse();
  const auto [most, least] = error.stretches();
  if (mode == "slope") return most > 1.01 || least < 0.99;
  const double size = mode == "aspect" ? (most + least) / 2 : 1;
  return (error * (1 / size) - Matrix{1, 0, 0, 1}).stretches().first > 0.01;
}

void warn_if_wrong(const Flags& flags, const SeenByGdaldem& dem, Warnings& warnings) {
  const bool measures = is_one_of(flags.mode, {"slope", "aspect", "hillshade"});
  const bool wrong_distances =
      measures &&
      std::any_of(dem.correct_metrics.begin(), dem.correct_metrics.end(), [&](const Matrix& right) {
        return misjudges(flags.mode, metric_of(flags, dem), right);
      });
  const char* cause = dem.misplaced && measures ? "misreads its axes"
                      : dem.resampled           ? "resamples its rotated grid"
                      : dem.masked              ? "ignores its mask"
                      : dem.packed && (wrong_distances || !measures)
                          ? "ignores the scale of its packed heights"
                      : wrong_distances ? "ignores its true distances and units"
                                        : nullptr;
  if (cause == nullptr) return;
  warnings.add(fmt::format(
      "This is gdaldem's result, which is wrong for {} because it {}; {} the right one.",
      flags.input, cause,
      flags.mode == "slope" ? "clino slope gives"
                            : fmt::format("clino slope and clino {} give", flags.mode)));
}

// gdaldem warns of a creation option that it cannot use, and goes on.
Format format_for(const Flags& flags, const CellFormat& cells, Warnings& warnings) {
  for (std::vector<std::string> pairs = flags.writing.creation_options;;) {
    try {
      return choose_format(flags.output, driver_for(flags.output, flags.writing), pairs, cells);
    } catch (const CreationOptionError& error) {
      const auto refused = std::find_if(pairs.begin(), pairs.end(), [&](const std::string& pair) {
        return key_of(pair) == error.key();
      });
      if (refused == pairs.end()) throw;
      warnings.add(fmt::format("-co {} is left out: {}", *refused, error.what()));
      pairs.erase(refused);
    }
  }
}

Report run(const Flags& flags, const Progress& progress) {
  Warnings warnings;

  if (flags.mode == "color-relief") {
    colour_relief(
        {flags.input, flags.colours, flags.output, flags.band, flags.relief_flags, flags.writing},
        warnings, progress);
    return {.product = flags.mode,
            .input = flags.input,
            .output = flags.output,
            .threads = 1,
            .warnings = warnings.all()};
  }

  const Product& product = formula_named(flags.formula);
  CellFormat cells = product.value_kind == ValueKind::shade ? byte_cells : CellFormat();
  if (product.value_kind == ValueKind::direction) cells.reduction = Reduction::average_direction;
  if (flags.zero_for_flat)
    cells = {.nodata = 0, .nodata_tagged = false, .reduction = cells.reduction};
  const Format format = format_for(flags, cells, warnings);
  SeenByGdaldem seen =
      open_as_gdaldem(flags.input, flags.band, warps_of(flags.mode), warnings, progress);
  warn_if_wrong(flags, seen, warnings);

  // Swapping east and north turns an azimuth into an angle counter-clockwise from east.
  const Matrix swap = flags.trigonometric ? Matrix{0, 1, 1, 0} : Matrix{1, 0, 0, 1};
  Dem dem{.name = flags.input,
          .source = std::move(seen.source),
          .metric_source =
              std::make_unique<UniformMetric>(as_metric(swap * metric_of(flags, seen) * flags.z)),
          .place = seen.place,
          .files = seen.files};
  const OpenTerrain terrain(std::move(dem),
                            {{.stencil = flags.stencil, .progress = progress},
                             {{.product = &product, .path = flags.output}}},
                            warnings);
  const Size size = seen.place.size;
  Job job(terrain, {}, warnings);
  job.use(flags.compute_edges && size.width > 1 && size.height > 1 ? make_edge_computing_backend()
                                                                   : make_cpu_backend());
  // As with gdaldem, the output has none of clino's metadata and no statistics.
  std::vector<Output> outputs;
  outputs.push_back({&product, RasterSpec{flags.output, true, format, {seen.place}}});
  job.compute(terrain.region(whole(size)), std::move(outputs), progress);
  Report report = job.report();
  report.product = flags.mode;
  job.publish(report);
  return report;
}

}  // namespace
}  // namespace clino::like_gdaldem

clino::Report clino::gdaldem(const std::vector<std::string>& arguments, const Progress& progress) {
  const like_gdaldem::Flags flags = like_gdaldem::parse_flags(arguments);
  const auto job = [&] { return like_gdaldem::run(flags, progress); };
  return JobSession({.progress = progress}).report_of([&] { return timed(flags.input, job); });
}

#include "api/report.hpp"

#include <chrono>

#include "api/describe.hpp"
#include "core/text.hpp"
#include "io/area.hpp"

namespace clino {

Report report_of(const Request& request, const Dem& dem, const Findings& found,
                 Warnings& warnings) {
  const Product& product = *request.main().product;
  Report report{.product = std::string(product.name),
                .input = dem.name,
                .output = request.main().path,
                .width = cells_wanted(dem).width,
                .height = cells_wanted(dem).height,
                .device = found.device.kind,
                .device_name = found.device.name,
                .threads = found.threads,
                .distance = dem.distance,
                .height_unit = dem.height_unit,
                .unit = unit_of(product, request.options.stencil, dem),
                .over = request.options.stencil.over};
  if (found.checker != nullptr) report.check = found.checker->result();
  if (found.totals == nullptr) return report;

  report.statistics = found.totals->statistics();
  report.classes = found.totals->classes();
  if (request.with_distribution) report.distribution = found.totals->distribution();
  if (found.zones == nullptr) return report;

  report.zones = found.totals->zones(*found.zones);
  if (std::all_of(report.zones.begin(), report.zones.end(),
                  [](const ZoneReport& zone) { return zone.statistics.count == 0; })) {
    warnings.add(
        fmt::format("No zone of {} has a valid cell of the DEM in it; check that its CRS is right.",
                    request.options.questions.zones));
  }
  return report;
}

Report timed(const std::string& input, const std::function<Report()>& job) {
  const auto start = std::chrono::steady_clock::now();
  try {
    Report report = job();
    report.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return report;
  } catch (const std::bad_alloc&) {
    throw Error(
        fmt::format("There is not enough memory for {}; try fewer --threads, or convert it to a "
                    "tiled GeoTIFF if it has very large blocks.",
                    input));
  } catch (const std::system_error& error) {
    throw Error(fmt::format("The system refused a resource for {} ({}); try fewer --threads.",
                            input, error.what()));
  }
}

}  // namespace clino

#include "api/describe.hpp"

#include "clino/clino.hpp"
#include "clino/names.hpp"
#include "core/text.hpp"
#include "io/output/late_metadata.hpp"

namespace clino {
namespace {

std::vector<Category> categories_of(const std::vector<double>& breaks, const std::string& unit) {
  std::vector<Category> categories;
  for (std::size_t k = 0; k <= breaks.size(); ++k) {
    const double from = k == 0 ? 0 : breaks[k - 1];
    categories.push_back({k < breaks.size() ? concat(from, " to ", breaks[k], " ", unit)
                                            : concat(from, " ", unit, " and over"),
                          class_colour(k, breaks.size() + 1)});
  }
  return categories;
}

}  // namespace

std::string unit_of(const Product& product, const Stencil& stencil, const Dem& dem) {
  const std::string_view unit = product.scale(stencil).unit;
  return unit.empty() ? dem.height_unit : std::string(unit);
}

Description describe(const Wanted& wanted, const Options& options, const Dem& dem,
                     const Georeference& place) {
  const Product& product = *wanted.product;
  const Stencil& stencil = options.stencil;
  Description description{.place = place,
                          .band_name = std::string(product.name),
                          .unit = unit_of(product, stencil, dem),
                          .late_bytes = statistics_bytes};
  const auto record = [&](std::string_view key, const auto&... value) {
    description.metadata[concat("CLINO_", uppercase(key))] = concat(value...);
  };
  const auto record_own = [&](const char* option, const auto& value) {
    if (product.reads(option)) record(option, value);
  };
  record("version", version());
  record("product", product.name);
  record("edges", name_of(stencil.edges));
  record("voids", name_of(stencil.voids));
  record("z_unit", dem.height_unit);
  if (product.needs != Needs::heights) record("distance", name_of(dem.distance));
  record_own("units", name_of(stencil.units));
  record_own("method", name_of(stencil.method));
  record_own("kind", name_of(stencil.curvature));
  record_own("altitude", stencil.light.altitude);
  record_own("exaggeration", stencil.light.exaggeration);
  if (stencil.light.multidirectional) {
    record_own("multidirectional", "yes");
  } else {
    record_own("azimuth", stencil.light.azimuth);
  }
  if (product.reads("north") || stencil.north != North::grid)
    record("north", name_of(stencil.north));

  const InputOptions& input = options.input;
  if (input.z_factor) record("z_factor", *input.z_factor);
  if (input.band) record("band", *input.band);
  if (input.nodata) record("src_nodata", *input.nodata);
  if (input.cell_size) record("cell_size", input.cell_size->x, ",", input.cell_size->y);
  if (input.rgb) record("rgb", name_of(*input.rgb));
  if (options.output.precision && !wanted.cells.bytes)
    record("precision", *options.output.precision);

  if (!wanted.breaks.empty()) {
    std::string breaks;
    for (const double value : wanted.breaks)
      breaks += concat(breaks.empty() ? "" : ",", shortest(value));
    record("classes", breaks);
    description.categories = categories_of(wanted.breaks, description.unit);
    description.band_name += " class";
    description.unit.clear();
  }
  return description;
}

Statistics stored_statistics(const Ledger& ledger) {
  const std::vector<SlopeClass> classes = ledger.classes();
  Statistics stored = ledger.statistics();
  if (classes.empty() || stored.count == 0) return stored;
  stored = {.count = stored.count, .mean = 0};
  double number = 0;
  double mean_square = 0;
  for (const SlopeClass& one : classes) {
    ++number;
    if (one.cells == 0) continue;
    const double share = static_cast<double>(one.cells) / static_cast<double>(stored.count);
    stored.min = std::fmin(stored.min, number);
    stored.max = number;
    stored.mean += share * number;
    mean_square += share * number * number;
  }
  stored.stddev = std::sqrt(std::max(0.0, mean_square - stored.mean * stored.mean));
  return stored;
}

}  // namespace clino

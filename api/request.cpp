#include "api/request.hpp"

#include <cmath>
#include <filesystem>
#include <set>

#include "api/machine.hpp"
#include "clino/errors.hpp"
#include "core/text.hpp"
#include "core/totals.hpp"
#include "io/output/output.hpp"
#include "kernels/catalogue.hpp"

namespace clino {
namespace {

void require(bool condition, const std::string& otherwise) {
  if (!condition) throw UsageError(otherwise);
}

bool is_positive(double value) {
  return std::isfinite(value) && value > 0;
}

// The first class starts at 0 whether or not that is said.
std::vector<double> checked_breaks(std::vector<double> breaks) {
  if (breaks.size() > 1 && breaks.front() == 0) breaks.erase(breaks.begin());
  require(
      std::all_of(breaks.begin(), breaks.end(), is_positive) &&
          std::adjacent_find(breaks.begin(), breaks.end(), std::greater_equal()) == breaks.end(),
      "--classes needs numbers above 0, each larger than the one before.");
  require(breaks.size() <= max_breaks, concat("--classes takes ", max_breaks, " breaks at most."));
  return breaks;
}

CellFormat cells_for(const Wanted& wanted, std::optional<double> precision) {
  if (!wanted.breaks.empty()) return {.bytes = true, .nodata = 0, .reduction = Reduction::nearest};
  if (wanted.product->nature == Nature::shade) return byte_cells;
  return {.rounding_step =
              precision ? std::ldexp(1.0F, std::clamp(std::ilogb(*precision), -126, 100)) : 0,
          .reduction = wanted.product->nature == Nature::direction ? Reduction::average_direction
                                                                   : Reduction::average};
}

// One list of creation options serves files of two types, and perhaps of several formats.
void fit_options(std::vector<Wanted>& all, const OutputOptions& given) {
  const bool any_floats =
      std::any_of(all.begin(), all.end(), [](const Wanted& one) { return !one.cells.bytes; });
  require(any_floats || !given.precision, "--precision has no effect on a Byte result.");
  for (Wanted& one : all) {
    one.options = given;
    if (driver_for(one.path, given) != driver_for(all.front().path, given)) {
      one.options.creation_options.clear();
    }
    for (std::string& pair : one.options.creation_options) {
      if (!any_floats || !one.cells.bytes) break;
      if (uppercase(pair) == "PREDICTOR=3") pair = "PREDICTOR=2";
      if (uppercase(pair) == "PREDICTOR=FLOATING_POINT") pair = "PREDICTOR=YES";
    }
  }
}

void require_distinct(const std::vector<Wanted>& all, const Options& options) {
  std::vector<std::string> paths{options.output.preview, options.questions.report};
  std::set<const Product*> products;
  for (const Wanted& one : all) {
    require(products.insert(one.product).second,
            concat("--also ", one.product->name, " asks for a product that this job has already."));
    paths.push_back(one.path);
  }
  std::set<std::filesystem::path> places;
  for (const std::string& path : paths) {
    std::error_code error;
    const auto place =
        std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error) / "";
    require(path.empty() || error || places.insert(place).second,
            concat(path, " is named for two outputs."));
  }
}

}  // namespace

void validate(const Stencil& stencil, const InputOptions& input,
              const ExecutionOptions& execution) {
  const Light& light = stencil.light;
  require(std::isfinite(light.azimuth), "--azimuth must be a number of degrees.");
  require(light.altitude >= 0 && light.altitude <= 90, "--altitude must be from 0 to 90.");
  require(is_positive(light.exaggeration), "--exaggeration must be a number above 0.");
  require(!light.multidirectional || light.azimuth == Light().azimuth,
          "--multidirectional has suns of its own, so it cannot go with --azimuth.");

  const CellSize cell = input.cell_size.value_or(CellSize{1, 1});
  require(is_positive(cell.x) && is_positive(cell.y),
          "--cell-size must be a number above 0, or two of them as X,Y.");
  require(!input.cell_size || input.distance != Distance::ground,
          "--cell-size fixes the distances, so it cannot go with --distance ground.");
  require(!input.cell_size || stencil.north == North::grid,
          "--cell-size sets the CRS aside, so it cannot go with --north true.");
  require(is_positive(std::abs(input.z_factor.value_or(1))),
          "--z-factor must be a number other than 0.");
  require(input.band.value_or(1) >= 1, "--band counts from 1.");
  require(!input.band || !input.rgb, "--rgb reads bands 1 to 3, so it cannot go with --band.");

  require(execution.threads.value_or(1) >= 1 && execution.threads.value_or(1) <= 4096,
          "--threads must be from 1 to 4096.");
  require(execution.memory.value_or(1) >= 1,
          "--memory must be a size above 0, such as 500M or 2G.");
  require(execution.gpu >= 0, "--device cuda:N counts from 0.");
}

Request::Request(const Product& product, const std::optional<std::string>& output, Options given)
    : options(std::move(given)), distribution(!output) {
  validate(options.stencil, options.input, options.execution);
  const OutputOptions& files = options.output;
  const Questions& questions = options.questions;
  require(is_positive(files.precision.value_or(1)), "--precision must be a number above 0.");
  require(product.name == "slope" ||
              (questions.classes.empty() && (questions.zones + questions.report).empty()),
          "--classes, --zones and --report are for slope.");
  require(questions.zone_field.empty() || !questions.zones.empty(), "--zone-field needs --zones.");
  require(files.preview.empty() || lowercase(files.preview).ends_with(".png"),
          "--preview must name a .png file.");
  require(output || (files.also.empty() && files.format.empty() && !files.precision &&
                     files.creation_options.empty()),
          "stats writes no raster, so --also, --format, --co and --precision have no effect.");
  if (output == "") throw OutputError("The output has no name.");

  wanted.push_back({&product, output.value_or(""), {}, checked_breaks(questions.classes)});
  for (const Also& also : files.also) {
    require(!also.path.empty(), "--also needs PRODUCT=FILE.");
    wanted.push_back({&product_named(also.product), also.path});
  }
  for (Wanted& one : wanted) one.cells = cells_for(one, files.precision);
  require_distinct(wanted, options);
  if (output) fit_options(wanted, files);
}

Opening Request::opening(Warnings& warnings) const {
  const bool needs_distances = !options.output.preview.empty() ||
                               std::any_of(wanted.begin(), wanted.end(), [](const Wanted& one) {
                                 return one.product->needs != Needs::heights;
                               });
  return {options.input, options.stencil.north, needs_distances,
          warnings,      options.progress,      threads_of(options.execution)};
}

}  // namespace clino

#include "api/request.hpp"

#include <cmath>
#include <filesystem>
#include <set>

#include "api/device_policy.hpp"
#include "api/options/option.hpp"
#include "clino/errors.hpp"
#include "core/text.hpp"
#include "core/totals/words.hpp"

#include "api/over.hpp"
#include "io/file_status.hpp"
#include "io/output/delivery.hpp"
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
  require(breaks.size() <= max_breaks,
          fmt::format("--classes takes {} breaks at most.", max_breaks));
  return breaks;
}

CellFormat cells_for(const Product& product, bool classes, std::optional<double> precision) {
  if (classes) return {.bytes = true, .nodata = 0, .reduction = Reduction::nearest};
  if (product.value_kind == ValueKind::shade) return byte_cells;
  return {.rounding_step =
              precision ? std::ldexp(1.0F, std::clamp(std::ilogb(*precision), -126, 100)) : 0,
          .reduction = product.value_kind == ValueKind::direction ? Reduction::average_direction
                                                                  : Reduction::average};
}

// One list of creation options serves files of two types, and perhaps of several formats.
void choose_formats(std::vector<ProductRequest>& all, const OutputOptions& given) {
  const bool any_floats = std::any_of(all.begin(), all.end(),
                                      [](const ProductRequest& one) { return !one.cells.bytes; });
  require(any_floats || !given.precision, "--precision has no effect on a Byte result.");
  const auto as_named = [](const std::string& path) { return is_folder(path) ? path + "/" : path; };
  for (ProductRequest& one : all) {
    one.options = given;
    if (driver_for(as_named(one.path), given) != driver_for(as_named(all.front().path), given)) {
      one.options.creation_options.clear();
    }
    for (std::string& pair : one.options.creation_options) {
      if (!any_floats || !one.cells.bytes) break;
      if (uppercase(pair) == "PREDICTOR=3") pair = "PREDICTOR=2";
      if (uppercase(pair) == "PREDICTOR=FLOATING_POINT") pair = "PREDICTOR=YES";
    }
    one.format = choose_format(one.path, driver_for(as_named(one.path), given),
                               one.options.creation_options, one.cells);
    one.cells = one.format.cells;
  }
}

void require_distinct(const std::vector<ProductRequest>& all, const Options& options) {
  std::vector<std::string> paths{options.output.preview, options.questions.report};
  std::set<const Product*> products;
  for (const ProductRequest& one : all) {
    require(
        products.insert(one.product).second,
        fmt::format("--also {} asks for a product that this job has already.", one.product->name));
    paths.push_back(one.path);
  }
  std::set<std::filesystem::path> places;
  for (const std::string& path : paths) {
    std::error_code error;
    const auto place =
        std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error) / "";
    require(path.empty() || error || places.insert(place).second,
            fmt::format("{} is named for two outputs.", path));
  }
}

void require_fit(const Product& product, const Options& options) {
  require(
      !options.stencil.over || product.fit != Fit::none,
      fmt::format("{} is defined for 3x3 cells alone, so it cannot go with --over.", product.name));
}

Request checked_request(const Product& product, const Options& options, Scope scope) {
  validate(options, scope);
  require_fit(product, options);
  for (const Option& option : option_table()) {
    if (option.group != OptionGroup::questions || option.concerns(product)) continue;
    require(option.is_default(options), fmt::format("--{} is for slope.", option.name));
  }
  const std::string& preview = options.output.preview;
  require(preview.empty() || lowercase(preview).ends_with(".png"),
          "--preview must name a .png file.");
  const std::vector<double> breaks = checked_breaks(options.questions.classes);
  return {options,
          {{&product, breaks, cells_for(product, !breaks.empty(), options.output.precision)}}};
}

}  // namespace

Request raster_request(const Product& product, const std::string& output, const Options& options) {
  Request request = checked_request(product, options, Scope::rasters);
  if (output.empty()) throw OutputError("The output has no name.");
  request.products.front().path = output;
  for (const Also& also : options.output.also) {
    require(!also.path.empty(), "--also needs PRODUCT=FILE.");
    const Product& other = product_named(also.product);
    require_fit(other, options);
    request.products.push_back(
        {&other, {}, cells_for(other, false, options.output.precision), also.path});
  }
  require_distinct(request.products, options);
  choose_formats(request.products, options.output);
  return request;
}

Request stats_request(const Options& options) {
  Request request = checked_request(product_named("slope"), options, Scope::files);
  require_distinct(request.products, options);
  request.with_distribution = true;
  return request;
}

Request array_request(const Product& product, const Options& options) {
  Request request = checked_request(product, options, Scope::files);
  request.products.front().cells.rounding_step = 0;  // only a file makes Bytes of a hillshade
  return request;
}

bool is_folder(const std::string& path) {
  std::error_code ignored;
  if (path == standard_output) return false;
  return path.ends_with('/') || (std::filesystem::is_directory(path, ignored) && !is_store(path));
}

bool Request::has_questions() const {
  const Questions& questions = options.questions;
  return !questions.classes.empty() || !questions.zones.empty() || !questions.report.empty();
}

Request Request::settled(const Dem& dem, Warnings& warnings) const {
  Request request = *this;
  request.options.stencil = in_cells(options.stencil, dem, warnings);
  return request;
}

Reach Request::reach() const {
  Reach longest{0, 0};
  for (const ProductRequest& one : products)
    longest = longer(longest, one.product->reach(options.stencil));
  return longest;
}

Workload Request::workload(Index cells, const SourceLayout& source, Index files) const {
  Workload job{cells, source, {}, files, options.stencil.over.has_value()};
  for (const ProductRequest& one : products) {
    if (!one.path.empty()) job.outputs.push_back(one.format);
  }
  return job;
}

OpenOptions Request::open_options(Warnings& warnings) const {
  const bool needs_distances =
      !options.output.preview.empty() || is_over_a_distance(options.stencil) ||
      std::any_of(products.begin(), products.end(),
                  [](const ProductRequest& one) { return one.product->needs != Needs::heights; });
  return {.options = options.input,
          .north = options.stencil.north,
          .needs_distances = needs_distances,
          .warnings = warnings,
          .keep_going = options.progress,
          .threads = threads_of(options.execution),
          .reach = [this, &warnings](const Dem& dem) { return settled(dem, warnings).reach(); },
          .with_azimuths = std::ranges::any_of(
              products, [](const ProductRequest& one) { return one.product->has_azimuths(); })};
}

}  // namespace clino

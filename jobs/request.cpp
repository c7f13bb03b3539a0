#include "jobs/request.hpp"

#include <cmath>
#include <filesystem>
#include <set>

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "core/totals/words.hpp"
#include "jobs/device_policy.hpp"
#include "jobs/options/option.hpp"

#include "io/output/description.hpp"
#include "io/publish/location.hpp"
#include "io/session.hpp"
#include "io/zarr_store.hpp"
#include "jobs/options/horizon.hpp"
#include "jobs/options/over.hpp"
#include "jobs/options/stored_cells.hpp"
#include "jobs/options/where.hpp"
#include "kernels/catalogue.hpp"

namespace clino {
namespace {

void require(bool condition, const std::string& otherwise, std::string_view option = {}) {
  if (!condition) throw UsageError(otherwise, option);
}

// Validates the class breaks. Unless values can be negative, the first class always starts at 0, so
// a leading break of 0 is dropped.
std::vector<double> checked_breaks(std::vector<double> breaks, const Product& product) {
  if (!product.categories.empty()) {
    require(breaks.empty(),
            fmt::format("{} has classes of its own, so it cannot go with --classes.", product.name),
            "classes");
    for (Index number = 2; number <= std::ssize(product.categories); ++number)
      breaks.push_back(static_cast<double>(number));
    return breaks;
  }
  const bool is_signed = product.value_kind == ValueKind::deviation;
  if (!is_signed && breaks.size() > 1 && breaks.front() == 0) breaks.erase(breaks.begin());
  require(
      std::ranges::all_of(
          breaks, [&](double value) { return std::isfinite(value) && (is_signed || value > 0); }) &&
          std::ranges::adjacent_find(breaks, std::greater_equal()) == breaks.end(),
      fmt::format("--classes needs numbers{}, each larger than the one before.",
                  is_signed ? "" : " above 0"),
      "classes");
  require(breaks.size() <= max_breaks,
          fmt::format("--classes takes {} breaks at most.", max_breaks), "classes");
  return breaks;
}

std::vector<std::optional<Colour>> colours_for(const Product& product,
                                               const std::vector<double>& breaks,
                                               std::vector<std::string> names) {
  if (names.empty()) {
    for (const ProductCategory& category : product.categories) names.emplace_back(category.colour);
  }
  const std::size_t classes = breaks.empty() ? 0 : breaks.size() + 1;
  require(names.empty() || classes > 0, "--colors needs --classes.", "colors");
  require(names.empty() || names.size() == classes,
          fmt::format("--colors needs one for each class, which is {}: one more than the breaks.",
                      classes),
          "colors");
  std::vector<std::optional<Colour>> colours(classes);
  for (std::size_t k = 0; k < classes; ++k)
    colours[k] = names.empty() ? class_colour(k, classes) : colour_named(names[k]);
  return colours;
}

// Chooses each output's format. The single list of creation options is adapted for each file, since
// a job may write both integer and float files, and in several formats.
void choose_formats(std::vector<ProductRequest>& all, const OutputOptions& given) {
  const bool any_floats =
      std::ranges::any_of(all, [](const ProductRequest& one) { return !one.cells.is_integer(); });
  require(any_floats || !given.precision,
          fmt::format("--precision has no effect on a {} result.", type_name(all.front().cells)),
          "precision");
  const auto as_named = [](const std::string& path) { return is_folder(path) ? path + "/" : path; };
  for (ProductRequest& one : all) {
    one.options = given;
    if (one.breaks.empty()) one.options.colors.clear();
    if (&one != all.data() && one.cells.bytes) {
      one.options.type.reset();
      one.options.scale.reset();
      one.options.nodata.reset();
    }
    if (driver_for(as_named(one.path), given) != driver_for(as_named(all.front().path), given)) {
      one.options.creation_options.clear();
    }
    for (std::string& pair : one.options.creation_options) {
      if (!any_floats || !one.cells.is_integer()) break;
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
        fmt::format("--also {} asks for a product that this job has already.", one.product->name),
        "also");
    paths.push_back(one.path);
  }
  std::set<std::filesystem::path> places;
  for (const std::string& path : paths) {
    // Location throws for a web address. Do that here, before another message can quote its
    // secrets.
    if (!secrets_in(path).empty()) static_cast<void>(Location(path));
    std::error_code error;
    const auto place =
        std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error) / "";
    require(path.empty() || error || places.insert(place).second,
            fmt::format("{} is named for two outputs.", path));
  }
}

std::string as_output(const std::string& path) {
  return path == "-" ? std::string(standard_output) : path;
}

ProductRequest product_request(const Product& product, const std::vector<double>& classes,
                               const std::vector<std::string>& colours) {
  ProductRequest request{&product, checked_breaks(classes, product)};
  request.colours = colours_for(product, request.breaks, colours);
  return request;
}

Request checked_request(const Product& product, const Options& options, Scope scope) {
  validate(options, scope);
  for (const Product* one : with_required_products({&product}, options.questions))
    require_over_is_possible(*one, options.stencil);
  const std::string& preview = options.output.preview;
  require(preview.empty() || lowercase(preview).ends_with(".png"),
          "--preview must name a .png file.", "preview");
  require(options.questions.percentiles.size() <= 1000, "--percentiles takes 1000 at most.",
          "percentiles");
  ProductRequest main = product_request(product, options.questions.classes, options.output.colors);
  main.cells = main_cell_format(product, !main.breaks.empty(), options.output);
  Request request{options, {main}};
  request.shapes = {hold_if_geojson(request.options.questions.zones, "zones"),
                    hold_if_geojson(request.options.input.clip, "clip")};
  request.options.questions.report = as_output(options.questions.report);
  return request;
}

// The checks that need all of a request's products.
Request completed(Request request) {
  const std::vector<const Product*> products = request.planes();
  const Options& options = request.options;
  validate_horizon(options, products);
  if (std::ranges::any_of(products, &Product::has_rays)) {
    require(
        !options.stencil.over || !options.output.preview.empty() ||
            std::ranges::any_of(products, [](const Product* one) { return one->takes("over"); }),
        fmt::format("{} takes --radius, not --over.", products.front()->name), "over");
  }
  return request;
}

}  // namespace

Request raster_request(const Product& product, const std::string& output, const Options& options) {
  Request request = checked_request(product, options, Scope::rasters);
  if (output.empty()) throw OutputError("The output has no name.");
  request.products.front().path = as_output(output);
  for (const Also& also : options.output.also) {
    require(!also.path.empty(), "--also needs PRODUCT=FILE.", "also");
    const Product& other = product_named(also.product);
    require_over_is_possible(other, options.stencil);
    ProductRequest& added = request.products.emplace_back(product_request(other, {}, {}));
    added.cells = also_cell_format(other, options.output);
    added.path = as_output(also.path);
  }
  require_distinct(request.products, request.options);
  choose_formats(request.products, options.output);
  return completed(std::move(request));
}

Request stats_request(const Options& options) {
  Request request = checked_request(product_named("slope"), options, Scope::files);
  require_distinct(request.products, request.options);
  request.with_distribution = true;
  return completed(std::move(request));
}

Request array_request(const std::vector<std::string>& products, const Options& options,
                      bool may_be_elevation) {
  const auto named = may_be_elevation ? measure_named : product_named;
  require(!products.empty(), "Name a product.");
  Request request = checked_request(named(products.front()), options, Scope::files);
  request.products.front().cells.rounding_step = 0;  // a hillshade is rounded to Byte only in files
  for (std::size_t k = 1; k < products.size(); ++k) {
    require(std::ranges::count(products, products[k]) == 1,
            fmt::format("{} is asked for twice.", products[k]));
    require_over_is_possible(
        *request.products.emplace_back(ProductRequest{&named(products[k])}).product,
        options.stencil);
  }
  return completed(std::move(request));
}

bool is_folder(const std::string& path) {
  std::error_code ignored;
  if (path == standard_output) return false;
  return path.ends_with('/') ||
         (std::filesystem::is_directory(path, ignored) && !is_zarr_store(path));
}

std::vector<const Product*> Request::planes() const {
  std::vector<const Product*> made(products.size());
  std::ranges::transform(products, made.begin(), &ProductRequest::product);
  return with_required_products(made, options.questions);
}

bool Request::has_questions() const {
  const Questions& questions = options.questions;
  return !main().breaks.empty() || !questions.zones.empty() || !questions.report.empty() ||
         !questions.where.empty() || !questions.measure.empty() || !questions.percentiles.empty();
}

Request Request::resolved(const Dem& dem, Warnings& warnings) const {
  Request request = *this;
  request.options.stencil = with_radius_in_cells(with_over_in_cells(options.stencil, dem, warnings),
                                                 planes(), dem, warnings);
  return request;
}

Reach Request::reach() const {
  Reach longest{0, 0};
  for (const Product* product : planes())
    longest = longer(longest, product->footprint(options.stencil).reach);
  return longest;
}

Workload Request::workload(Index cells, const SourceLayout& source, Index files) const {
  const Questions& asked = options.questions;
  Workload job{.cells = cells,
               .source = source,
               .files = files,

               .planes = static_cast<int>(planes().size()),
               .has_zones = !asked.zones.empty()};
  for (const Product* product : planes()) {
    const Footprint footprint = product->footprint(options.stencil);
    job.fits_windows |= footprint.family == Family::fitted_window;
    job.samples += footprint.samples;
  }
  if (!asked.percentiles.empty())
    job.histograms = (1 + static_cast<int>(asked.measure.size())) * (job.has_zones ? 2 : 1);
  for (const ProductRequest& one : products) {
    if (!one.path.empty()) job.outputs.push_back(one.format);
  }
  return job;
}

OpenOptions Request::open_options(Warnings& warnings) const {
  const bool measures_ground = !options.output.preview.empty() ||
                               is_over_a_distance(options.stencil) || has_questions() ||
                               needs_distances(planes());
  return {.options = options.input,
          .north = options.stencil.north,
          .needs_distances = measures_ground,
          .warnings = warnings,
          .keep_going = options.progress,
          .threads = threads_of(options.execution),
          .reach = [this, &warnings](const Dem& dem) { return resolved(dem, warnings).reach(); },
          .with_directions = std::ranges::any_of(planes(), &Product::is_direction)};
}

}  // namespace clino

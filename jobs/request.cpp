#include "jobs/request.hpp"

#include <cmath>
#include <filesystem>
#include <set>

#include "clino/errors.hpp"
#include "core/platform/file_system.hpp"
#include "core/text.hpp"
#include "jobs/options/option.hpp"

#include "io/output/description.hpp"
#include "io/publish/location.hpp"
#include "io/session.hpp"
#include "io/zarr_store.hpp"
#include "jobs/device_policy.hpp"
#include "jobs/options/bands.hpp"
#include "jobs/options/classes.hpp"
#include "jobs/options/horizon.hpp"
#include "jobs/options/over.hpp"
#include "jobs/options/stored_cells.hpp"
#include "jobs/options/where.hpp"
#include "kernels/catalogue.hpp"

namespace clino {
namespace {

// Chooses each output's format. The single list of creation options is adapted for each file, since
// a job may write both integer and float files, and in several formats.
void choose_formats(std::vector<ProductRequest>& all, const OutputOptions& given) {
  const bool any_floats =
      std::ranges::any_of(all, [](const ProductRequest& one) { return !one.cells.is_integer(); });
  require_usage(
      any_floats || !given.precision,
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
  std::vector<std::string> paths{options.output.preview, options.questions.report,
                                 options.questions.polygons, options.grade.segments};
  std::set<const Product*> products;
  for (const ProductRequest& one : all) {
    require_usage(
        products.insert(one.product).second || one.parameters,
        fmt::format("--also {} asks for a product that this job has already.", one.product->name),
        "also");
    paths.push_back(one.path);
  }
  std::set<Path> places;
  for (const std::string& path : paths) {
    // Location throws for a web address. Do that here, before another message can quote its
    // secrets.
    if (!secrets_in(path).empty()) static_cast<void>(Location(path));
    std::error_code error;
    const auto place = weakly_canonical_path(absolute_path(path, error), error) / "";
    require_usage(path.empty() || error || places.insert(place).second,
                  fmt::format("{} is named for two outputs; give each a file of its own.", path));
  }
}

std::string as_output(const std::string& path) {
  return path == "-" ? std::string(standard_output) : path;
}

Request checked_request(const Product& product, const Options& options, Scope scope) {
  validate(options, scope);
  for (const Product* one : with_required_products({&product}, options.questions))
    require_over_is_possible(*one, options.stencil);
  for (const Product* one : with_required_products({}, {.measure = options.questions.measure})) {
    require_usage(one->categories.empty(),
                  fmt::format("--measure {0} would average class numbers. For the area of each "
                              "class, run clino {0} with --report.",
                              one->name),
                  "measure");
  }
  const std::string& preview = options.output.preview;
  require_usage(preview.empty() || lowercase(preview).ends_with(".png"),
                "--preview must name a .png file.", "preview");
  require_usage(options.questions.percentiles.size() <= 1000, "--percentiles takes 1000 at most.",
                "percentiles");
  ProductRequest main = product_request(product, options.questions.classes, options.output.colors);
  main.cells = main_cell_format(product, !main.breaks.empty(), options.output);
  require_usage(options.questions.polygons.empty() || !main.breaks.empty(),
                "--polygons needs --classes.", "polygons");
  Request request{options, {main}};
  request.options.questions.zones_only &= options.questions.polygons.empty();
  request.shapes = {hold_if_geojson(request.options.questions.zones, "zones"),
                    hold_if_geojson(request.options.input.clip, "clip"),
                    hold_if_geojson(request.options.grade.lines, "lines")};
  request.options.questions.report = as_output(options.questions.report);
  request.options.grade.segments = as_output(options.grade.segments);
  return request;
}

// The products that are computed with the request's own stencil. A stack's bands each have theirs.
std::vector<const Product*> users_of_stencil(const Request& request) {
  return request.is_stack() ? request.helpers() : request.planes();
}

// The checks that need all of a request's products.
Request completed(Request request) {
  static_cast<void>(request.helpers());  // throws for a condition that names a band
  const std::vector<const Product*> products = request.planes();
  const Options& options = request.options;
  validate_horizon(options, products);
  if (std::ranges::any_of(products, &Product::has_rays)) {
    require_usage(
        !options.stencil.over ||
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
    require_usage(!also.path.empty(), "--also needs PRODUCT=FILE.", "also");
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

Request stack_request(const std::string& output, const Options& options) {
  Request request = checked_request(product_named("slope"), options, Scope::stack);
  require_usage(!options.output.bands.empty(),
                "stack needs --bands, such as elevation,slope,slope@30m.", "bands");
  if (output.empty()) throw OutputError("The output has no name.");
  require_usage(!is_folder(output),
                fmt::format("A stack is one file, but {} is a folder.", output));
  const std::string driver = driver_for(output, options.output);
  require_usage(
      is_one_of(lowercase(driver), {"gtiff", "cog", "netcdf", "zarr"}),
      fmt::format("A stack is a GeoTIFF, a COG, a netCDF file or a Zarr store, but {} would be {}.",
                  output, driver),
      "format");
  request.products.clear();
  for (const auto& [name, product, parameters] : bands_in(options)) {
    const Format format = choose_format(output, driver, options.output.creation_options,
                                        band_cell_format(*product, options.output));
    request.products.push_back({.product = product,
                                .cells = format.cells,
                                .options = options.output,
                                .format = format,
                                .band_name = name,
                                .parameters = parameters});
  }
  ProductRequest& first = request.products.front();
  first.path = as_output(output);
  if (lowercase(driver) == "zarr")  // or else a single band would be named after the store
    first.format.options.emplace("ARRAY_NAME", variable_name_of(first.band_name));
  // Bands that are interleaved by cell are left to GDAL, which resamples every band alike.
  const auto interleave = first.format.options.find("INTERLEAVE");
  if (interleave != first.format.options.end() && uppercase(interleave->second) != "BAND")
    first.format.own.reset();
  const auto cannot_be_averaged = [](const ProductRequest& one) {
    return one.cells.reduction != Reduction::average;
  };
  if (first.format.options.contains("OVERVIEW_RESAMPLING") &&
      std::ranges::any_of(request.products, cannot_be_averaged))
    first.format.options["OVERVIEW_RESAMPLING"] = "NEAREST";
  require_distinct(request.products, request.options);
  validate_horizon(options, users_of_stencil(request));
  return request;
}

Request grade_request(const Options& options) {
  Request request = checked_request(product_named("slope"), options, Scope::grade);
  require_usage(!options.grade.lines.empty(),
                "grade needs --lines, such as trails.gpkg or a GPX file.", "lines");
  require_usage(options.execution.device != Device::cuda,
                "grade reads too few cells for a GPU to help; leave out --device.", "device");
  require_distinct(request.products, request.options);
  return request;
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
  require_usage(!products.empty(), "Name a product.");
  Request request = checked_request(named(products.front()), options, Scope::files);
  request.products.front().cells.rounding_step = 0;  // a hillshade is rounded to Byte only in files
  for (std::size_t k = 1; k < products.size(); ++k) {
    require_usage(std::ranges::count(products, products[k]) == 1,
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
  return Path(path).string().ends_with('/') ||
         (std::filesystem::is_directory(path, ignored) && !is_zarr_store(path));
}

std::vector<const Product*> Request::planes() const {
  std::vector<const Product*> made(products.size());
  std::ranges::transform(products, made.begin(), &ProductRequest::product);
  return with_required_products(made, options.questions);
}

std::vector<const Product*> Request::helpers() const {
  std::vector<const Product*> tested;
  for (const Where& one : conditions_in(options.questions)) {
    if (!band_tested_by(one) && std::ranges::count(tested, one.product) == 0)
      tested.push_back(one.product);
  }
  return with_required_products(tested, {.measure = options.questions.measure});
}

std::optional<int> Request::band_tested_by(const Where& condition) const {
  std::vector<std::string> names;
  std::optional<int> band;
  for (int k = 0; is_stack() && k < std::ssize(products); ++k) {
    if (lowercase(products[k].band_name) == condition.name) return k;
    if (products[k].product != condition.product) continue;
    names.push_back(products[k].band_name);
    band = k;
  }
  const bool is_bare = condition.name == condition.product->name;
  require_usage(is_bare || is_stack(),
                fmt::format("--where takes {} only in a stack; name the product alone, and give "
                            "its options, such as --over.",
                            condition.name),
                "where");
  require_usage(!is_stack() || band || !condition.product->follows_sun(),
                fmt::format("--where needs {0} among the stack's bands, as in {0}@2km.",
                            condition.product->name),
                "where");
  require_usage(is_bare || band,
                fmt::format("--where needs {} among the stack's bands.", condition.name), "where");
  require_usage(is_bare && names.size() <= 1,
                fmt::format("--where {} must name one of the stack's bands: {}.", condition.name,
                            joined(names)),
                "where");
  return band;
}

bool Request::has_questions() const {
  const Questions& questions = options.questions;
  return !main().breaks.empty() || !questions.zones.empty() || !questions.report.empty() ||
         !questions.where.empty() || !questions.measure.empty() || !questions.percentiles.empty();
}

Request Request::resolved(const Dem& dem, Warnings& warnings) const {
  const auto in_cells = [&](const Stencil& stencil, const std::vector<const Product*>& users) {
    return with_radius_in_cells(with_over_in_cells(stencil, dem, warnings), users, dem, warnings);
  };
  Request request = *this;
  request.options.stencil = in_cells(options.stencil, users_of_stencil(*this));
  std::map<const Stencil*, std::vector<const Product*>> users;
  for (const ProductRequest& one : products) {
    if (one.parameters) users[one.parameters.get()].push_back(one.product);
  }
  for (const auto& [asked, its_users] : users) {
    const auto own = std::make_shared<const Stencil>(in_cells(*asked, its_users));
    for (ProductRequest& one : request.products) {
      if (one.parameters.get() == asked) one.parameters = own;
    }
  }
  return request;
}

std::vector<Footprint> Request::footprints() const {
  std::vector<Footprint> all;
  for (const Product* product : users_of_stencil(*this))
    all.push_back(product->footprint(options.stencil));
  for (const ProductRequest& one : products) {
    if (one.parameters) all.push_back(one.product->footprint(*one.parameters));
  }
  return all;
}

Reach Request::reach() const {
  Reach longest{0, 0};
  for (const Footprint& footprint : footprints()) longest = longer(longest, footprint.reach);
  return longest;
}

Workload Request::workload(Index cells, const SourceLayout& source, Index files) const {
  const Questions& asked = options.questions;
  Workload job{.cells = cells,
               .source = source,
               .files = files,

               .planes = static_cast<int>(planes().size()),
               .has_zones = !asked.zones.empty()};
  for (const Footprint& footprint : footprints()) {
    job.fits_windows |= footprint.family == Family::fitted_window;
    job.samples += footprint.samples;
  }
  if (!asked.percentiles.empty())
    job.histograms = (1 + static_cast<int>(asked.measure.size())) * (job.has_zones ? 2 : 1);
  for (const ProductRequest& one : products) {
    if (!one.path.empty() || is_stack()) job.outputs.push_back(one.format);
  }
  return job;
}

OpenOptions Request::open_options(Warnings& warnings) const {
  const bool measures_ground =
      !options.output.preview.empty() || is_over_a_distance(options.stencil) ||
      std::ranges::any_of(products,
                          [](const ProductRequest& one) {
                            return one.parameters && is_over_a_distance(*one.parameters);
                          }) ||
      has_questions() || needs_distances(planes());
  return {.options = options.input,
          .north = options.stencil.north,
          .needs_distances = measures_ground,
          .warnings = warnings,
          .keep_going = options.progress,
          .threads = threads_of(options.execution),
          .reach = [this, &warnings](const Dem& dem) { return resolved(dem, warnings).reach(); },
          .with_directions = std::ranges::any_of(planes(), &Product::is_of_aspect)};
}

}  // namespace clino

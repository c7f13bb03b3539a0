#include "clino/terrain.hpp"

#include <deque>

#include "core/pipeline/cached_source.hpp"
#include "core/text.hpp"
#include "io/area.hpp"
#include "io/session.hpp"
#include "io/tiles/mosaic.hpp"
#include "jobs/arrays/array_sink.hpp"
#include "jobs/arrays/views.hpp"
#include "jobs/describe.hpp"
#include "jobs/device_policy.hpp"
#include "jobs/job.hpp"
#include "jobs/open_input.hpp"
#include "jobs/options/option.hpp"
#include "jobs/report.hpp"

namespace clino {
namespace {

constexpr Index usual_cache_bytes = 256 * mebibyte;

// The session outlives the opening, and must not call the opening's callback after that.
Options without_progress(Options options) {
  options.progress = nullptr;
  return options;
}

Request request_for_opening(const Options& options) {
  if (!options.output.preview.empty())
    throw UsageError("--preview has no effect on an open terrain.", "preview",
                     ErrorCode::no_effect);
  validate(options, Scope::files);
  // It is not known yet which products will be read, so the DEM is prepared for any.
  Options for_any = options;
  for_any.questions = {};
  for_any.output.colors.clear();
  return array_request({"slope", "aspect"}, for_any);
}

}  // namespace

class Terrain::State {
 public:
  State(const Input& given, const Options& asked, std::string product_with_classes)
      : options(without_progress(asked)),
        classified(std::move(product_with_classes)),
        session(options),
        input_(given, asked.progress),
        backend_(this_machine().for_host_arrays(options.execution)) {
    run([&] { open(request_for_opening(asked)); });
    memory_.blocks.set_budget(cache_bytes());

    cached_.emplace(*dem->source, memory_.blocks, threads_of(options.execution),

                    [this](const Rect& chunk) { require_unchanged_under(chunk); });
  }

  template <class Action>
  void run(Action action) {
    if (has_failed_.exchange(false)) session.forget_failures();
    try {
      input_.run([&] { session.run([&] { explain_system_errors(name_, action); }); });
    } catch (const InputError&) {
      has_failed_ = true;
      throw;
    }
  }

  // Requests are checked and resolved once for each list of products.
  const OpenTerrain& terrain_for(const std::vector<std::string>& products) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = by_products_.find(products); found != by_products_.end())
      return found->second;
    Options for_reading = options;
    for_reading.questions = {.where = options.questions.where};
    if (!products.empty() && products.front() == classified) {
      for_reading.questions.classes = options.questions.classes;
    } else {
      for_reading.output.colors.clear();
    }

    return by_products_.emplace(products, resolved(array_request(products, for_reading, true)))
        .first->second;
  }

  OpenTerrain resolved(Request request) {
    if (no_distances_ && request.open_options(warnings).needs_distances)
      throw InputError(*no_distances_);
    request.options.execution.memory.reset();  // which is the cache's
    return {dem, request, warnings};
  }

  // Anything so large that it would only flush the cache is read as a file job reads it.
  void compute(Job& job, const OpenTerrain& terrain, const Rect& cells, std::vector<Output> outputs,
               const Progress& progress) {
    const SourceLayout layout = dem->source->layout();
    const bool is_huge =
        cells.cells() * layout.cell_bytes() > std::max(cache_bytes(), 16 * mebibyte) &&
        layout.concurrent && !job.zones().zones;
    Region region = is_huge ? terrain.region(cells) : terrain.region(cells, *cached_);
    if (!is_huge) region.buffers = &memory_;
    job.use(backend_);
    job.compute(region, std::move(outputs), progress);
    if (is_huge) require_unchanged_under(cells);
  }

  const Options options;
  const std::string classified;  // the product that any classes are of
  JobSession session;
  Warnings warnings;
  std::shared_ptr<const Dem> dem;
  Rect area;
  Georeference place;  // of the area

 private:
  [[nodiscard]] Index cache_bytes() const {
    return options.execution.memory.value_or(usual_cache_bytes);
  }

  void open(const Request& request) {
    name_ = name_of(input_.get());
    OpenOptions how = request.open_options(warnings);
    try {
      dem = std::make_shared<const Dem>(open_one_grid(input_.get(), request, how));
    } catch (const InputError& error) {
      // A DEM whose distances are unknown still has products of its heights alone.
      if (error.option() != std::string_view("cell-size") &&
          error.option() != std::string_view("crs"))
        throw;
      no_distances_ = error;
      how.needs_distances = false;
      how.with_directions = false;
      how.reach = [](const Dem&) { return Reach(); };
      dem = std::make_shared<const Dem>(open_one_grid(input_.get(), request, how));
      if (dem->has_distances) throw;
    }
    area = cells_wanted(*dem);
    place = place_of(*dem, area);
    if (!no_distances_)
      static_cast<void>(request.resolved(*dem, warnings));  // refuses an --over that is too wide
  }

  // Blocks of two versions of a file must never meet in the cache. A remote file's version is
  // checked with each request.
  void require_unchanged_under(const Rect& cells) const {
    std::vector<InputFile> files;
    if (const auto* mosaic = dynamic_cast<const Mosaic*>(dem->source.get())) {
      for (const Tile* tile : mosaic->tiles_in(cells))
        files.insert(files.end(), tile->files.begin(), tile->files.end());
    } else if (dem->files.size() <= 64) {
      files = dem->files;
    } else {
      files = {dem->files.front()};  // a VRT, whose many sources would take longer than the reading
    }
    std::erase_if(files, [&](const InputFile& file) {
      return file.seconds == 0 || file.path == options.input.clip;
    });
    require_unchanged(files);
  }

  OpenedInput input_;
  std::string name_;
  std::optional<InputError> no_distances_;
  std::shared_ptr<Backend> backend_;
  PassMemory memory_;
  std::optional<CachedSource> cached_;
  std::atomic<bool> has_failed_ = false;
  std::mutex mutex_;
  std::map<std::vector<std::string>, OpenTerrain> by_products_;
};

Terrain::Terrain(const Input& input, const Options& options, const std::string& classified)
    : state_(std::make_shared<State>(input, options, classified)) {}

std::int64_t Terrain::width() const {
  return state_->area.width;
}

std::int64_t Terrain::height() const {
  return state_->area.height;
}

std::optional<std::array<double, 6>> Terrain::transform() const {
  return state_->place.transform;
}

const std::string& Terrain::crs() const {
  return state_->place.crs;
}

const Options& Terrain::options() const {
  return state_->options;
}

std::vector<std::string> Terrain::warnings() const {
  std::vector<std::string> all = state_->warnings.all();
  state_->session.take_secrets_from(all);
  return all;
}

Window Terrain::window_of(const Bbox& box, const std::string& crs) const {
  const InputOptions asked{.bbox = box,
                           .bbox_crs = crs.empty() ? std::nullopt : std::optional(crs)};
  validate({.input = asked}, Scope::files);
  Rect cells;
  state_->run(
      [&] { cells = cells_in_box({.name = state_->dem->name, .place = state_->place}, asked); });
  return {cells.x, cells.y, cells.width, cells.height};
}

void Terrain::read(const std::string& product, const Window& window, const ResultView& out) const {
  read(std::vector{product}, window, {&out, 1});
}

void Terrain::read(const std::vector<std::string>& products, const Window& window,
                   std::span<const ResultView> out, const Progress& progress) const {
  const auto [column, row, columns, rows] = window;
  require_within(window, state_->area.size());
  if (out.size() != products.size()) throw UsageError("Each product needs room for its results.");
  const Rect cells{state_->area.x + column, state_->area.y + row, columns, rows};
  require_separate(out, cells.size());

  // A request's classes are of its first product.
  if (const auto k = std::ranges::find(products, state_->classified) - products.begin();
      k > 0 && k < std::ssize(products) && !state_->options.questions.classes.empty()) {
    std::vector<std::string> reordered = products;
    std::vector<ResultView> rooms(out.begin(), out.end());
    std::swap(reordered[0], reordered[k]);
    std::swap(rooms[0], rooms[k]);
    return read(reordered, window, rooms, progress);
  }

  state_->run([&] {
    const OpenTerrain& terrain = state_->terrain_for(products);
    const std::vector<ProductRequest>& wanted = terrain.request().products;
    std::deque<ArraySink> sinks;
    std::vector<Output> outputs;
    for (std::size_t k = 0; k < out.size(); ++k) {
      sinks.emplace_back(layer_of(out[k], cells.size(), 0),
                         terrain.options().execution.device != Device::cuda);
      outputs.push_back({.product = wanted[k].product, .array = &sinks.back()});
    }
    const bool has_classes = !wanted.front().breaks.empty();
    if (has_classes) outputs.front().totals = terrain.new_totals();
    Job job(terrain, {}, state_->warnings);
    state_->compute(job, terrain, cells, std::move(outputs), progress);
    if (!job.passed())
      throw Error("The result differs from the float64 reference.", "check",
                  ErrorCode::check_failed);
    const View<float> first = layer_of(out.front(), cells.size(), 0);
    for (Index y = 0; has_classes && y < rows; ++y)
      std::replace(first.row(y), first.row(y) + columns, 0.0F, not_a_number<float>);
  });
}

Report Terrain::stats() const {
  return stats(state_->options.questions);
}

Report Terrain::stats(const Questions& questions, const Progress& progress) const {
  Report report;
  state_->run([&] {
    report = timed(state_->dem->name, [&] {
      Options options = state_->options;
      options.questions = questions;
      options.questions.zones_only = !questions.zones.empty();
      options.output.colors.clear();
      options.progress = progress;
      Request request = stats_request(options);
      request.with_distribution = questions.zones.empty();
      const OpenTerrain terrain = state_->resolved(std::move(request));
      const Dem& dem = terrain.dem();
      Warnings warnings;
      OpenedZones zones = open_zones(terrain.options().questions, dem, warnings, progress);
      zones.zones = zones_for_area(std::move(zones.zones), dem);
      Job job(terrain, std::move(zones), warnings);
      job.stage_summaries();
      state_->compute(job, terrain, job.cells_to_compute(),
                      terrain.outputs(terrain.request().products, {}), progress);
      Report found = job.report();
      job.publish(found);
      return found;
    });
  });
  const std::vector<std::string> of_dem = state_->warnings.all();
  report.warnings.insert(report.warnings.begin(), of_dem.begin(), of_dem.end());
  return state_->session.report_of([&] { return std::move(report); });
}

ProductDescription Terrain::describe(const std::string& product) const {
  ProductDescription about;
  state_->run([&] {
    const OpenTerrain& terrain = state_->terrain_for({product});
    const ProductRequest& main = terrain.request().main();
    const Description file = clino::describe(main, terrain.options(), terrain.dem(), state_->place);
    about = {.name = file.band_name,
             .unit = file.unit,
             .is_byte = main.cells.bytes,
             .metadata = file.metadata};
    for (const auto& [name, colour, is_clear] : file.categories)
      about.classes.push_back(
          {name,
           {colour[0], colour[1], colour[2], is_clear ? std::uint8_t{0} : std::uint8_t{255}}});
  });
  return about;
}

}  // namespace clino

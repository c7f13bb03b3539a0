#include "jobs/pass.hpp"

#include "core/contract.hpp"
#include "core/platform/machine.hpp"
#include "core/text.hpp"
#include "core/totals/class_sink.hpp"
#include "io/area.hpp"
#include "io/tiff/late_metadata.hpp"
#include "jobs/options/where.hpp"
#include "jobs/totals.hpp"
#include "kernels/catalogue.hpp"

namespace clino {
namespace {

// Finds the target that computes `product` with the request's stencil, not with an override.
std::vector<Target>::iterator target_of(std::vector<Target>& targets, const Product* product) {
  return std::ranges::find_if(targets, [&](const Target& one) {
    return one.product == product && one.parameters == nullptr;
  });
}

// Returns the number of the output whose file holds output `k`: a stack's bands share the first's.
std::size_t owner_of(const std::vector<Output>& outputs, std::size_t k) {
  return outputs[k].band > 0 ? 0 : k;
}

// Returns a target for each output. After those come a hillshade for the preview, and the products
// that --where and --measure need.
std::vector<Target> planes_of(Job& job, const Request& request,
                              const std::vector<Output>& outputs) {
  std::vector<Target> targets;
  targets.reserve(outputs.size());
  for (const Output& one : outputs)
    targets.push_back({.product = one.product, .parameters = one.parameters});
  if (job.preview() != nullptr && job.preview()->shade() != nullptr)
    targets.push_back({.product = &product_named("hillshade"),
                       .parameters = &job.summaries()->stencil_of_backdrop(),
                       .is_conditional = false});
  for (const Product* helper : request.helpers()) {
    if (target_of(targets, helper) == targets.end()) targets.push_back({helper});
  }
  return targets;
}

Plan plan_for(Job& job, const OpenTerrain& terrain, const Region& region,
              const std::vector<Output>& outputs) {
  PlanRequest request =
      plan_request(job, terrain, outputs, region.source->layout(), region.threads);
  request.memory_share = region.memory_share;
  require_room_for_zones(job.zones().zones.get(), terrain.options());
  const Plan plan = make_plan(request);
  if (terrain.options().execution.memory &&
      plan.resident_bytes > region.memory_share.value_or(*request.memory)) {
    job.warnings().add(
        fmt::format("{} cannot be done in less than about {}, which is over --memory.",
                    terrain.dem().name, readable_bytes(plan.resident_bytes)));
  }
  return plan;
}

MaskSource mask_for(const OpenTerrain& terrain, const Region& region,
                    std::vector<Target>& targets) {
  std::vector<Condition> conditions;
  for (Where& one : conditions_in(terrain.options().questions)) {
    one.condition.plane = terrain.request().band_tested_by(one).value_or(
        static_cast<int>(target_of(targets, one.product) - targets.begin()));
    conditions.push_back(one.condition);
  }
  return [&dem = terrain.dem(), &region, conditions](const Rect& window, bool with_parts) {
    WindowMask mask{.conditions = conditions};
    if (dem.clip) mask.unwritten = outside_clip(dem, window);
    if (region.extend_mask) region.extend_mask(window, with_parts, mask);
    return mask;
  };
}

}  // namespace

PlanRequest plan_request(Job& job, const OpenTerrain& terrain, const std::vector<Output>& outputs,
                         const SourceLayout& source, int threads) {
  const Options& options = terrain.options();
  // Two of the cases in `host_needs_cells` need explaining. A window that the GPU declines does
  // return to the host, so a user's --memory limit must allow for it. Zones are rasterised by host
  // threads, which need as many slots as they would if the cells came back.
  PlanRequest request{.source = source,
                      .threads = threads,
                      .memory = options.execution.memory,
                      .planes = 0,
                      .other_bytes = job.preview() != nullptr ? job.preview()->bytes() : 0,
                      .writes_in_order = false,
                      .host_needs_cells = job.needs_every_cell() || options.check ||
                                          options.execution.memory.has_value() ||
                                          job.zones().zones != nullptr,
                      .usable_memory = usable_memory()};
  for (const Target& plane : planes_of(job, terrain.request(), outputs)) {
    const Footprint footprint =
        plane.product->footprint(plane.parameters != nullptr ? *plane.parameters : options.stencil);
    ++request.planes;
    request.sink_copies += footprint.scratch_planes;
    request.reach = longer(request.reach, footprint.reach);
    request.padded_copies = std::max<Index>(request.padded_copies, footprint.padded_planes);
    request.samples += footprint.samples;
  }
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    request.host_needs_cells |= outputs[k].array != nullptr;
    const std::optional<RasterSpec>& file = outputs[owner_of(outputs, k)].file;
    if (!file) continue;
    const WriterNeeds needs = needs_of(file->format);
    if (needs.block) request.output_block = needs.block;
    request.sink_copies += needs.copies;
    request.writes_in_order |= needs.in_order;
    request.threads = std::min(request.threads, needs.most_threads.value_or(request.threads));
    (needs.gpu_can_encode ? request.gpu_encodes : request.host_needs_cells) = true;
  }
  if (request.gpu_encodes || source.compressed.codec != Codec::none)
    request.gpu_memory = job.backend().codec_memory();
  return request;
}

Pass::Pass(Job& job, const OpenTerrain& terrain, Region region, std::vector<Output> outputs)
    : job_(job),
      region_(std::move(region)),
      outputs_(std::move(outputs)),
      plan_(plan_for(job, terrain, region_, outputs_)),
      pipeline_{.plan = plan_,
                .source = *region_.source,
                .metric_source = *terrain.dem().metric_source,
                .stencil = terrain.options().stencil,
                .backend = job.backend(),
                .targets = planes_of(job, terrain.request(), outputs_),
                .step = terrain.dem().step,
                .checker = job.checker(),
                .x = region_.cells.x,
                .y = region_.cells.y,
                .only_for_zones = terrain.options().questions.zones_only,
                .stored = region_.stored,
                .memory = region_.buffers} {
  assert_that(plan_.source.size == region_.cells.size(), "a region's source has the region's size");
  pipeline_.mask = mask_for(terrain, region_, pipeline_.targets);
  if (std::ranges::any_of(pipeline_.targets, &Product::is_of_aspect, &Target::product))
    pipeline_.true_north = terrain.dem().true_north_source.get();
  pipeline_.sun = terrain.sun();
  connect_outputs();
  const Rect cells = relative_to_area(terrain.dem(), region_.cells);
  if (Preview* preview = job.preview()) connect_preview(*preview, cells);
  if (ClassRuns* runs = job.summaries() != nullptr ? job.summaries()->class_runs() : nullptr) {
    std::vector<Sink*>& sinks = pipeline_.targets.front().sinks;
    sinks.insert(sinks.begin(), owned(runs->sink(cells.x, cells.y, totals()->rules())));
  }
}

void Pass::connect_outputs() {
  std::vector<Target>& targets = pipeline_.targets;
  const auto commit = [&]() -> Commit& {
    return region_.commit != nullptr ? *region_.commit : job_.commit();
  };
  for (std::size_t k = 0; k < outputs_.size(); ++k) {
    const Output& output = outputs_[k];
    Target& target = targets[k];
    target.totals = output.totals.get();
    Sink* sink = output.array;
    writers_.push_back(
        output.file ? std::make_unique<RasterWriter>(*output.file, plan_, commit(), job_.warnings())
                    : nullptr);
    const std::size_t owner = owner_of(outputs_, k);
    if (RasterWriter* writer = writers_[owner].get()) {
      sink = &writer->sink(output.band);
      target.encoding = writer->encoding(output.band);
    }
    if (sink == nullptr) continue;
    if (output.totals && output.totals->rules().levels > 1) {
      sink = owned(std::make_unique<ClassSink>(output.totals->rules(), *sink));
      if (target.encoding) target.encoding->classes = &output.totals->rules();
    } else if (const auto& file = outputs_[owner].file) {
      target.nodata = file->format.cells.nodata;
    }
    target.sinks.push_back(sink);
  }

  if (totals() == nullptr) return;
  Zones* zones = region_.zones != nullptr ? region_.zones : job_.zones().zones.get();
  targets.front().zones = zones;
  for (const auto& [product, own] : totals()->measures) {
    Target& target = *target_of(targets, product);
    target.totals = own.get();
    target.zones = zones;
  }
}

// `cells` is the pass's rectangle, relative to the preview's corner.
void Pass::connect_preview(Preview& preview, const Rect& cells) {
  const auto connect = [&](Samples& samples, Target& target) {
    target.sinks.insert(target.sinks.begin(), owned(samples.sink(cells.x, cells.y, target.nodata)));
  };
  connect(preview.values(), pipeline_.targets.front());
  // planes_of() puts the hillshade just after the outputs.
  if (Samples* shade = preview.shade()) connect(*shade, pipeline_.targets[outputs_.size()]);
}

void Pass::run(const Progress& progress) {
  run_pipeline(pipeline_, progress);
  job_.note_run(pipeline_.backend.used(), plan_.threads);
}

void Pass::finish(const Progress& keep_going, const std::vector<Metadata>& records,
                  bool with_statistics) {
  for (std::size_t k = 0; k < outputs_.size(); ++k) {
    if (!writers_[k]) continue;
    const RasterSpec& file = outputs_[k].file.value();
    std::vector<Metadata> items(file.description.band_count(),
                                records.empty() ? Metadata() : records[k]);
    for (std::size_t band = 0; band < items.size() && with_statistics; ++band) {
      if (const Totals* totals = pipeline_.targets[k + band].totals)
        items[band].merge(statistics_items(stored_statistics(*totals, file.format.cells),
                                           plan_.source.size.cells()));
    }
    writers_[k]->finish(items, keep_going, plan_.encodes_on_gpu ? &pipeline_.backend : nullptr);
  }
}

}  // namespace clino

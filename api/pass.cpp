#include "api/pass.hpp"

#include "api/describe.hpp"
#include "api/totals.hpp"
#include "api/where.hpp"
#include "core/machine.hpp"
#include "core/text.hpp"
#include "core/totals/class_sink.hpp"
#include "io/area.hpp"
#include "io/output/late_metadata.hpp"
#include "kernels/catalogue.hpp"

namespace clino {
namespace {

// A preview is drawn over a hillshade, which is computed for it if no product is one.
std::vector<const Product*> planes_of(const Job& job, const std::vector<PassProduct>& all) {
  std::vector<const Product*> products(all.size());
  std::ranges::transform(all, products.begin(), &PassProduct::product);
  const Product* hillshade = &product_named("hillshade");
  if (job.preview != nullptr && std::ranges::count(products, hillshade) == 0)
    products.push_back(hillshade);
  return with_helpers(products, job.options.questions);
}

Plan plan_for(const Job& job, const Region& region, const std::vector<PassProduct>& products) {
  PlanRequest request = plan_request(job, products, region.source.layout(), region.threads);
  request.memory = region.memory;
  require_room_for_zones(job.zones, job.options);
  const Plan plan = make_plan(request);
  if (job.options.execution.memory && plan.resident_bytes > region.memory) {
    job.warnings.add(fmt::format("{} cannot be done in less than about {}, which is over --memory.",
                                 job.dem.name, readable_bytes(plan.resident_bytes)));
  }
  return plan;
}

CellsOfWindow blanks_of(const Dem& dem) {
  if (!dem.clip) return nullptr;
  return [&dem](const Rect& window) { return outside_clip(dem, window); };
}

std::vector<std::unique_ptr<RasterWriter>> writers_for(const Job& job, const Plan& plan,
                                                       const std::vector<PassProduct>& products) {
  std::vector<std::unique_ptr<RasterWriter>> writers;
  writers.reserve(products.size());
  for (const PassProduct& one : products) {
    writers.push_back(
        one.file ? std::make_unique<RasterWriter>(*one.file, plan, *job.commit, job.warnings)
                 : nullptr);
  }
  return writers;
}

}  // namespace

PassProduct pass_product(const ProductRequest& product, const Request& request, const Dem& dem,
                         const Georeference& place) {
  PassProduct made{.product = product.product, .totals = empty_totals(product, request, dem)};
  if (product.path.empty()) return made;
  made.file = {product.path, product.options.overwrite, product.format,
               describe(product, request.options, dem, place)};
  return made;
}

PlanRequest plan_request(const Job& job, const std::vector<PassProduct>& products,
                         const SourceLayout& source, int threads) {
  // A window that the GPU declines does come back, which a limit of the user's must allow for.
  // Zones are placed by the host's threads, which need as many slots as they would for the cells.
  PlanRequest request{.source = source,
                      .threads = threads,
                      .planes = 0,
                      .other_bytes = job.preview != nullptr ? job.preview->bytes() : 0,
                      .writes_in_order = false,
                      .cells_come_back = job.preview != nullptr || job.checker != nullptr ||
                                         job.options.execution.memory.has_value() ||
                                         job.zones != nullptr,
                      .usable_memory = usable_memory()};
  for (const Product* product : planes_of(job, products)) {
    ++request.planes;
    if (job.options.stencil.over && product->fit == Fit::range) request.sink_copies += 2;
    request.reach = longer(request.reach, product->reach(job.options.stencil));
  }
  for (const PassProduct& one : products) {
    if (!one.file) continue;
    const WriterNeeds needs = needs_of(one.file->format);
    if (needs.block) request.output_block = needs.block;
    request.sink_copies += needs.copies;
    request.writes_in_order |= needs.in_order;
    request.threads = std::min(request.threads, needs.most_threads.value_or(request.threads));
    (needs.gpu_can_encode ? request.gpu_encodes : request.cells_come_back) = true;
  }
  if (request.gpu_encodes || source.stored_codec != Codec::none)
    request.gpu_memory = job.backend.codec_memory();
  return request;
}

Pass::Pass(const Job& job, const Region& region, std::vector<PassProduct> products)
    : products_(std::move(products)),
      plan_(plan_for(job, region, products_)),
      writers_(writers_for(job, plan_, products_)),
      pipeline_{.plan = plan_,
                .source = region.source,
                .metric_source = *job.dem.metric_source,
                .stencil = job.options.stencil,
                .backend = job.backend,
                .targets = targets_for(job, region),
                .step = job.dem.step,
                .checker = job.checker,
                .x = region.cells.x,
                .y = region.cells.y,
                .counted_elsewhere = region.counted_elsewhere,
                .blank_those = region.blank_those,
                .blanks = blanks_of(job.dem),
                .conditions = conditions_on(planes_of(job, products_), job.options.questions),
                .only_for_zones = job.options.questions.zones_only,
                .true_north = true_north_for(planes_of(job, products_), job.dem)} {}

std::vector<Target> Pass::targets_for(const Job& job, const Region& region) {
  std::vector<Target> targets;
  for (const Product* product : planes_of(job, products_)) {
    targets.push_back({product});
  }
  targets.front().zones = job.zones;
  for (std::size_t k = 0; k < products_.size(); ++k) {
    const PassProduct& one = products_[k];
    Target& target = targets[k];
    target.totals = one.totals.get();
    Sink* sink = one.file ? &writers_[k]->sink() : one.array;
    if (sink == nullptr) continue;
    const float nodata = one.file ? one.file->format.cells.nodata : target.nodata;
    if (region.filter) sink = owned(region.filter(*sink, nodata));
    if (one.totals && one.totals->rules().levels > 1) {
      sink = owned(std::make_unique<ClassSink>(one.totals->rules(), *sink));
    } else {
      target.nodata = nodata;
    }
    target.sinks.push_back(sink);
  }
  for (std::size_t k = 0; totals() != nullptr && k < totals()->measures.size(); ++k) {
    const auto& [product, own] = totals()->measures[k];
    Target& target = *std::ranges::find(targets, product, &Target::product);
    target.totals = own.get();
    target.zones = job.zones;
  }
  if (job.preview == nullptr) return targets;
  const Rect in_preview = from_areas_corner(job.dem, region.cells);
  for (Target& target : targets) {
    Samples* samples = &target == &targets.front()                      ? &job.preview->values()
                       : target.product->value_kind == ValueKind::shade ? job.preview->shade()
                                                                        : nullptr;
    if (samples == nullptr) continue;
    target.sinks.insert(target.sinks.begin(),
                        owned(samples->sink(in_preview.x, in_preview.y, target.nodata)));
  }
  return targets;
}

void Pass::finish(const Progress& keep_going, const std::vector<Metadata>& records,
                  bool with_statistics) {
  for (std::size_t k = 0; k < products_.size(); ++k) {
    if (!writers_[k]) continue;
    Metadata items = records.empty() ? Metadata() : records[k];
    if (const Totals* totals = pipeline_.targets[k].totals; totals != nullptr && with_statistics) {
      items.merge(
          statistics_items(stored_statistics(*totals, products_[k].file.value().format.cells),
                           plan_.source.size.cells()));
    }
    writers_[k]->finish(items, keep_going, plan_.encodes_on_gpu ? &pipeline_.backend : nullptr);
  }
}

}  // namespace clino

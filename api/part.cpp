#include "api/part.hpp"

#include "api/describe.hpp"
#include "core/pipeline.hpp"
#include "core/text.hpp"
#include "io/output/late_metadata.hpp"

namespace clino {

Part::Part(std::vector<Wanted> wanted, Warnings& warnings) {
  for (Wanted& one : wanted) {
    auto output = one.path.empty()
                      ? nullptr
                      : std::make_unique<Output>(one.path, one.options, one.cells, warnings);
    files_.push_back({std::move(one), std::move(output)});
  }
}

Target Part::open(File& file, const Workshop& shop, const Area& area, const Plan& plan) {
  const Wanted& wanted = file.wanted;
  file.ledger = shop.answers.ledger_for(wanted);
  Target target{.product = wanted.product, .ledger = file.ledger.get()};
  if (!file.output) return target;

  Description description = describe(wanted, shop.request.options, shop.dem, area.place);
  description.late_bytes += area.record_bytes;
  Sink* sink = &file.output->open(description, plan);
  if (area.filter) sink = file.filters.emplace_back(area.filter(*sink, wanted.cells.nodata)).get();
  if (wanted.breaks.empty()) {
    target.nodata = wanted.cells.nodata;
  } else {
    sink =
        file.filters.emplace_back(std::make_unique<ClassSink>(file.ledger->rules(), *sink)).get();
  }
  target.sinks.push_back(sink);
  return target;
}

int Part::compute(const Workshop& shop, const Area& area, const Progress& progress) {
  cells_ = area.cells.cells();
  PlanRequest request{.source = area.source.layout(),
                      .threads = area.threads,
                      .memory = area.memory,
                      .planes = std::ssize(files_)};
  shop.answers.shape(request);
  for (const File& file : files_) {
    if (!file.output) continue;
    file.output->claim(shop.inputs, area.cells.size(), request.source.stored_fraction);
    file.output->shape(request);
  }
  const Plan plan = make_plan(request);
  if (shop.request.options.execution.memory && plan.resident_bytes > area.memory) {
    shop.warnings.add(concat(shop.dem.name, " cannot be done in less than about ",
                             readable_bytes(plan.resident_bytes), ", which is over --memory."));
  }

  Job job{.plan = plan,
          .source = area.source,
          .geometry = *shop.dem.geometry,
          .stencil = shop.request.options.stencil,
          .backend = shop.backend,
          .step = shop.dem.step,
          .x = area.cells.x,
          .y = area.cells.y,
          .counted_elsewhere = area.counted_elsewhere};
  for (File& file : files_) job.targets.push_back(open(file, shop, area, plan));
  const auto sinks = shop.answers.join(job);
  run_pipeline(job, progress);
  return plan.threads;
}

void Part::finish(std::vector<Staging*>& ready, const Progress& keep_going,
                  const std::vector<Metadata>& records, bool with_statistics) {
  for (std::size_t k = 0; k < files_.size(); ++k) {
    const File& file = files_[k];
    if (!file.output) continue;
    Metadata items = records.empty() ? Metadata() : records[k];
    if (with_statistics) items.merge(statistics_items(stored_statistics(*file.ledger), cells_));
    ready.push_back(&file.output->finish(items, keep_going));
  }
}

}  // namespace clino

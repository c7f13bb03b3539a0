#include "core/slot.hpp"

namespace clino {

Slot::Slot(const Pipeline& pipeline, std::span<std::byte> memory)
    : pipeline_(pipeline), memory_(memory) {
  const Plan& plan = pipeline.plan;
  std::byte* next = memory.data() + plan.slot_height_bytes();
  for (const Target& target : pipeline.targets) {
    planes_.push_back({.product = target.product,
                       .out = {reinterpret_cast<float*>(next), 0, 0, plan.result_stride()},
                       .nodata = target.nodata,
                       .tally = target.totals != nullptr
                                    ? &tallies_.emplace_back(target.totals->rules())
                                    : nullptr,
                       .cells_wanted = !target.sinks.empty() || pipeline.checker != nullptr});
    next += plan.plane_bytes();
  }
  task_ = {.stencil = pipeline.stencil, .planes = planes_, .step = pipeline.step};
}

template <class Height>
Heights<Height> Slot::gather(const ScheduledWindow& window) const {
  const Plan& plan = pipeline_.plan;
  const Index stride = plan.height_stride();
  const View<Height> cells{
      reinterpret_cast<Height*>(memory_.data()) + plan.reach.rows * stride + plan.margin(),
      area_.width, area_.height, stride};

  for (const auto& [at, from] : source_rects(area_, plan.reach, plan.source.extent())) {
    const View<Height> to = cells.part(at.moved(-area_.x, -area_.y));
    for (const auto& chunk : window.chunks) {
      const Rect common = intersection(chunk->area, from);
      if (common.empty()) continue;
      if (chunk->state == Chunk::State::all_void) {
        fill_cells(to.part(common.moved(-from.x, -from.y)), not_a_number<Height>);
      } else {
        const View<const Height> all{reinterpret_cast<const Height*>(chunk->cells),
                                     chunk->area.width, chunk->area.height,
                                     plan.chunk_buffer.width};
        copy_overlap(all, chunk->area, to, from);
      }
    }
    const Rect in_chunks = plan.source.in_memory ? Rect() : whole(plan.source.size);
    for (const Rect& rest : without({from}, in_chunks)) {
      pipeline_.source.read(rest, to.part(rest.moved(-from.x, -from.y)));
    }
  }
  return {.cells = cells.read_only()};
}

AnyHeights Slot::heights_for(const ScheduledWindow& window) const {
  const Plan& plan = pipeline_.plan;
  std::optional<AnyHeights> heights = pipeline_.source.in_place();
  if (heights) {
    std::visit([&](auto& all) { all.cells = all.cells.part(area_); }, *heights);
  } else if (plan.source.wide) {
    heights = gather<double>(window);
  } else {
    heights = gather<float>(window);
  }
  const Halo halo = halo_of(area_, plan.reach, plan.source.extent());
  std::visit([&](auto& own) { own.halo = halo; }, *heights);
  return *heights;
}

void Slot::start(const ScheduledWindow& window) {
  order_ = window.order;
  area_ = window.area;
  const Rect in_raster = area_.moved(pipeline_.x, pipeline_.y);
  for (std::size_t k = 0; k < planes_.size(); ++k) {
    Plane& plane = planes_[k];
    plane.out.width = area_.width;
    plane.out.height = area_.height;
    const std::vector<Sink*>& sinks = pipeline_.targets[k].sinks;
    if (const auto all = sinks.empty() ? std::nullopt : sinks.back()->results_in_place()) {
      plane.out = all->part(area_);
    }
    if (plane.tally == nullptr) continue;
    plane.tally->start(in_raster, pipeline_.counted_elsewhere);
    if (Zones* zones = pipeline_.targets[k].zones) zones->cover(in_raster, *plane.tally);
    plane.tally->prepare();
  }
  all_void_ =
      !window.chunks.empty() &&
      std::all_of(window.chunks.begin(), window.chunks.end(), [&](const auto& chunk) {
        return chunk->state == Chunk::State::all_void || intersection(chunk->area, area_).empty();
      });
  if (all_void_) return;

  if (!backend_) backend_ = pipeline_.backend.open_lane(memory_);
  task_.heights = heights_for(window);
  metric_ = pipeline_.metric_source.over(in_raster);
  backend_->start(task_, metric_);
}

void Slot::finish() {
  if (!all_void_) {
    backend_->wait();  // until now, the results may not have arrived
    if (pipeline_.checker != nullptr) {
      pipeline_.checker->compare(area_.moved(pipeline_.x, pipeline_.y), task_, metric_.view());
    }
  }
  std::size_t lane = 0;
  for (std::size_t k = 0; k < planes_.size(); ++k) {
    const Target& target = pipeline_.targets[k];
    if (target.totals != nullptr) target.totals->add(*planes_[k].tally);
    for (Sink* sink : target.sinks) {
      if (lane == sinks_.size()) sinks_.push_back(sink->open_lane());
      SinkLane& next = *sinks_[lane++];
      all_void_ ? next.encode_void(area_) : next.encode(area_, planes_[k].out);
    }
  }
}

void Slot::write() {
  for (const auto& sink : sinks_) sink->write();
}

}  // namespace clino

#include "core/slot.hpp"

namespace clino {

Slot::Slot(const Job& job, std::span<std::byte> memory) : job_(job), memory_(memory) {
  const Plan& plan = job.plan;
  std::byte* next = memory.data() + plan.slot_height_bytes();
  for (const Target& target : job.targets) {
    planes_.push_back({.product = target.product,
                       .out = {reinterpret_cast<float*>(next), 0, 0, plan.result_stride()},
                       .nodata = target.nodata,
                       .tally = target.ledger != nullptr
                                    ? &tallies_.emplace_back(target.ledger->rules())
                                    : nullptr,
                       .cells_wanted = !target.sinks.empty() || job.checker != nullptr});
    next += plan.plane_bytes();
  }
  task_ = {.stencil = job.stencil, .planes = planes_, .step = job.step};
}

template <class Height>
Heights<Height> Slot::gather(const ScheduledWindow& window) const {
  const Plan& plan = job_.plan;
  const Size raster = plan.source.size;
  const Index period = plan.source.wrap_columns;
  const Index stride = plan.height_stride();
  const View<Height> cells{reinterpret_cast<Height*>(memory_.data()) + stride + Plan::margin,
                           area_.width, area_.height, stride};
  const Rect reach = grown(area_, 1);

  for (const auto& chunk : window.chunks) {
    // Copies the chunk's cells that, moved `shift` columns, fall in `wanted`.
    const auto place = [&](const Rect& wanted, Index shift) {
      const Rect from = chunk->area.moved(shift, 0);
      const Rect common = intersection(from, intersection(wanted, reach));
      if (common.empty()) return;
      const View<Height> to = cells.part(common.moved(-area_.x, -area_.y));
      if (chunk->state == Chunk::State::all_void) {
        fill_cells(to, not_a_number<Height>);
        return;
      }
      const View<const Height> all{reinterpret_cast<const Height*>(chunk->cells), from.width,
                                   from.height, plan.chunk_buffer.width};
      copy_cells(all.part(common.moved(-from.x, -from.y)), to);
    };
    place(whole(raster), 0);
    if (period > 0) {
      place({-1, 0, 1, raster.height}, -period);
      place({raster.width, 0, 1, raster.height}, period);
    }
  }

  const Halo& rim = plan.source.rim;
  const Halo halo{.left = area_.x > 0 || period > 0 || rim.left,
                  .right = area_.right() < raster.width || period > 0 || rim.right,
                  .top = area_.y > 0 || rim.top,
                  .bottom = area_.bottom() < raster.height || rim.bottom};
  const auto from_rim = [&](bool there, const Rect& side) {
    const Rect line = intersection(side, reach);
    if (there && !line.empty()) job_.source.read(line, cells.part(line.moved(-area_.x, -area_.y)));
  };
  from_rim(rim.left, {-1, 0, 1, raster.height});
  from_rim(rim.right, {raster.width, 0, 1, raster.height});
  from_rim(rim.top, {-1, -1, raster.width + 2, 1});
  from_rim(rim.bottom, {-1, raster.height, raster.width + 2, 1});
  return {.cells = cells.read_only(), .halo = halo};
}

void Slot::start(const ScheduledWindow& window) {
  order_ = window.order;
  area_ = window.area;
  const Rect in_raster = area_.moved(job_.x, job_.y);
  for (std::size_t k = 0; k < planes_.size(); ++k) {
    Plane& plane = planes_[k];
    plane.out.width = area_.width;
    plane.out.height = area_.height;
    if (plane.tally == nullptr) continue;
    plane.tally->start(in_raster, job_.counted_elsewhere);
    if (Zones* zones = job_.targets[k].zones) zones->cover(in_raster, *plane.tally);
    plane.tally->prepare();
  }
  all_void_ = std::all_of(window.chunks.begin(), window.chunks.end(), [&](const auto& chunk) {
    return chunk->state == Chunk::State::all_void || intersection(chunk->area, area_).empty();
  });
  if (all_void_) return;

  if (!backend_) backend_ = job_.backend.open_lane(memory_);
  if (job_.plan.source.wide) {
    task_.heights = gather<double>(window);
  } else {
    task_.heights = gather<float>(window);
  }
  metric_ = job_.geometry.over(in_raster);
  backend_->start(task_, metric_);
}

void Slot::finish() {
  if (!all_void_) {
    backend_->wait();  // until now, the results may not have arrived
    if (job_.checker != nullptr) {
      job_.checker->compare(area_.moved(job_.x, job_.y), task_, metric_.view());
    }
  }
  std::size_t lane = 0;
  for (std::size_t k = 0; k < planes_.size(); ++k) {
    const Target& target = job_.targets[k];
    if (target.ledger != nullptr) target.ledger->add(*planes_[k].tally);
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

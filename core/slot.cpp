#include "core/slot.hpp"

namespace clino {

template <class Height>
Heights<Height> Slot::gather(const ScheduledWindow& window) const {
  const Plan& plan = job_.plan;
  const Size raster = plan.source.size;
  const Index period = plan.source.wrap_columns;
  const Index stride = plan.height_stride();
  const View<Height> cells{reinterpret_cast<Height*>(memory_.data()) + stride + Plan::margin,
                           area_.width, area_.height, stride};
  const Rect reach{area_.x - 1, area_.y - 1, area_.width + 2, area_.height + 2};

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
  return {.cells = cells.read_only(),
          .halo = {.left = area_.x > 0 || period > 0,
                   .right = area_.right() < raster.width || period > 0,
                   .top = area_.y > 0,
                   .bottom = area_.bottom() < raster.height}};
}

void Slot::start(const ScheduledWindow& window) {
  const Plan& plan = job_.plan;
  order_ = window.order;
  area_ = window.area;
  task_.stencil = job_.stencil;
  task_.out_nodata = job_.sink.nodata();
  task_.out = {reinterpret_cast<float*>(memory_.data() + plan.slot_height_bytes()), area_.width,
               area_.height, plan.result_stride()};
  all_void_ = std::all_of(window.chunks.begin(), window.chunks.end(), [&](const auto& chunk) {
    return chunk->state == Chunk::State::all_void || intersection(chunk->area, area_).empty();
  });
  if (all_void_) return;

  if (!backend_) backend_ = job_.backend.open_lane(memory_);
  if (plan.source.wide) {
    task_.heights = gather<double>(window);
  } else {
    task_.heights = gather<float>(window);
  }
  metric_ = job_.geometry.over(area_);
  backend_->start(task_, metric_);
}

void Slot::finish() {
  if (!sink_) sink_ = job_.sink.open_lane();
  if (all_void_) {
    sink_->encode_void(area_);
    return;
  }
  backend_->wait();  // until now, the results may not have arrived
  if (job_.checker != nullptr) job_.checker->compare(area_, task_, metric_.view());
  sink_->encode(area_, task_.out);
}

}  // namespace clino

#include "core/slot.hpp"

#include "core/totals/detailer.hpp"

namespace clino {
namespace {

bool is_all_void(const ScheduledWindow& window) {
  return !window.chunks.empty() &&
         std::all_of(window.chunks.begin(), window.chunks.end(), [&](const auto& chunk) {
           return chunk->state == Chunk::State::all_void ||
                  intersection(chunk->area, window.area).empty();
         });
}

Index decoded_bytes(const StoredLayers& layers) {
  Index bytes = 0;
  for (const StoredLayer& layer : layers.all) {
    layer.for_each_block([&](const Rect& /*block*/, ByteRange range) {
      if (range.size > 0) bytes += layer.file->block_bytes();
    });
  }
  return bytes;
}

}  // namespace

Slot::Slot(const Pipeline& pipeline, std::span<std::byte> memory)
    : pipeline_(pipeline), memory_(memory), encodings_(pipeline.targets.size()) {
  const Plan& plan = pipeline.plan;
  std::byte* next = memory.data() + plan.slot_height_bytes();
  for (const Target& target : pipeline.targets) {
    planes_.push_back({.product = target.product,
                       .out = {reinterpret_cast<float*>(next), 0, 0, plan.result_stride()},
                       .nodata = target.nodata,
                       .tally = target.totals != nullptr
                                    ? &tallies_.emplace_back(target.totals->rules())
                                    : nullptr});
    sinks_.resize(sinks_.size() + target.sinks.size());
    next += plan.plane_bytes();
  }
  task_ = {.stencil = pipeline.stencil,
           .planes = planes_,
           .step = pipeline.step,
           .conditions = pipeline.conditions,
           .heights_on_device = plan.source.on_device};
}

template <class Height>
View<Height> Slot::own_heights() const {
  const Plan& plan = pipeline_.plan;
  const Index stride = plan.height_stride();
  return {reinterpret_cast<Height*>(memory_.data()) + plan.reach.rows * stride + plan.margin(),
          area_.width, area_.height, stride};
}

template <class Height>
void Slot::gather(View<Height> cells, std::span<const std::shared_ptr<Chunk>> chunks) const {
  const Plan& plan = pipeline_.plan;
  for (const auto& [at, from] : source_rects(area_, plan.reach, plan.source.extent())) {
    const View<Height> to = cells.part(at.moved(-area_.x, -area_.y));
    for (const auto& chunk : chunks) {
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
    const Rect within =
        intersection(from, grown(whole(plan.source.size), plan.source.in_chunks().beyond));
    std::vector<Rect> unread = without({from}, within);
    if (!plan.has_chunks() && !within.empty()) unread.insert(unread.begin(), within);
    for (const Rect& rest : unread) {
      const View<Height> part = to.part(rest.moved(-from.x, -from.y));
      if (!pipeline_.source.read(rest, part)) fill_cells(part, not_a_number<Height>);
    }
  }
}

void Slot::gather(std::span<const std::shared_ptr<Chunk>> chunks) const {
  if (in_place_) return;
  pipeline_.plan.source.wide ? gather(own_heights<double>(), chunks)
                             : gather(own_heights<float>(), chunks);
}

AnyHeights Slot::place_of_heights() const {
  const Plan& plan = pipeline_.plan;
  std::optional<AnyHeights> heights = in_place_;
  if (heights) {
    std::visit([&](auto& all) { all.cells = all.cells.part(area_); }, *heights);
  } else if (plan.source.wide) {
    heights = Heights<double>{own_heights<double>().read_only()};
  } else {
    heights = Heights<float>{own_heights<float>().read_only()};
  }
  const Halo halo = halo_of(area_, plan.reach, plan.source.extent());
  std::visit([&](auto& own) { own.halo = halo; }, *heights);
  return *heights;
}

std::optional<StoredLayers> Slot::stored_heights() const {
  const Plan& plan = pipeline_.plan;
  if (plan.most_decoded_bytes == 0) return std::nullopt;
  StoredLayers layers{.most_decoded_bytes = plan.most_decoded_bytes};
  for (const auto& [at, from] : source_rects(area_, plan.reach, plan.source.extent())) {
    const std::optional<StoredLayers> more = pipeline_.source.stored(from);
    if (!more) return std::nullopt;
    layers.add(*more, at.x - area_.x, at.y - area_.y);
  }
  if (decoded_bytes(layers) > plan.most_decoded_bytes) return std::nullopt;
  return layers;
}

void Slot::share_work(bool gpu_encodes, bool gpu_gathers) {
  for (std::size_t k = 0; k < planes_.size(); ++k) {
    const std::vector<Sink*>& sinks = pipeline_.targets[k].sinks;
    std::optional<Encoding>& encoding = encodings_[k];
    encoding = gpu_encodes && !sinks.empty() ? sinks.back()->encoding(area_) : std::nullopt;
    if (encoding && !encoding->rules.sparse)
      encoding->rules.sparse = pipeline_.plan.source.stored_fraction < 1;
    Plane& plane = planes_[k];
    const bool needs_details = plane.tally != nullptr && plane.tally->needs_details();
    plane.encoding = encoding ? &*encoding : nullptr;
    plane.details_wanted = needs_details && gpu_gathers;
    plane.cells_wanted = sinks.size() > (encoding ? 1 : 0) || pipeline_.checker != nullptr ||
                         (needs_details && !gpu_gathers) ||
                         (plane.tally != nullptr && plane.tally->has_another_grids_cells());
  }
}

void Slot::start(const ScheduledWindow& window) {
  order_ = window.order;
  area_ = window.area;
  const Rect in_raster = area_.moved(pipeline_.x, pipeline_.y);
  const Zones* main_zones = pipeline_.targets.front().zones;
  SharedGround elsewhere = pipeline_.counted_elsewhere
                               ? pipeline_.counted_elsewhere(
                                     in_raster, main_zones != nullptr && main_zones->take_parts())
                               : SharedGround();
  blanks_ = pipeline_.blanks ? pipeline_.blanks(in_raster) : std::vector<Rect>();
  if (pipeline_.blank_those)
    std::ranges::move(std::exchange(elsewhere.cells, {}), std::back_inserter(blanks_));
  for (Rect& cells : blanks_)
    cells = intersection(cells, in_raster).moved(-in_raster.x, -in_raster.y);
  std::erase_if(blanks_, [](const Rect& cells) { return cells.empty(); });
  task_.blanks = blanks_;
  for (std::size_t k = 0; k < planes_.size(); ++k) {
    Plane& plane = planes_[k];
    plane.out.width = area_.width;
    plane.out.height = area_.height;
    const std::vector<Sink*>& sinks = pipeline_.targets[k].sinks;
    if (const auto all = sinks.empty() ? std::nullopt : sinks.back()->results_in_place()) {
      plane.out = all->part(area_);
    }
    if (plane.tally == nullptr) continue;
    plane.tally->start(in_raster, elsewhere);
    if (Zones* zones = pipeline_.targets[k].zones)
      k == 0 ? zones->cover(in_raster, *plane.tally)
             : plane.tally->cover_as(*planes_.front().tally);
    plane.tally->prepare();
  }
  stored_ = stored_heights();
  in_place_ = pipeline_.source.in_place(
      grown(area_, halo_of(area_, pipeline_.plan.reach, pipeline_.plan.source.extent())));
  all_void_ = (stored_ ? decoded_bytes(*stored_) == 0 : is_all_void(window)) ||
              (blanks_.size() == 1 && blanks_.front() == whole(area_.size()));
  // The check is against heights that the CPU decoded, and so covers the GPU's decoding too.
  if (!all_void_ && (!stored_ || pipeline_.checker != nullptr)) gather(window.chunks);
  share_work(pipeline_.plan.encodes_on_gpu && !all_void_, true);
  if (!all_void_ || wants_own_areas())
    metric_ = metric_over(in_raster, pipeline_.metric_source, pipeline_.true_north);
  if (all_void_) return;

  if (!backend_) backend_ = pipeline_.backend.open_lane(memory_);
  task_.heights = place_of_heights();
  task_.stored = stored_ ? &*stored_ : nullptr;
  if (pipeline_.checker != nullptr && !task_.conditions.empty()) check_without_conditions();
  backend_->start(task_, metric_);
}

bool Slot::wants_own_areas() const {
  const Zones* zones = pipeline_.targets.front().zones;
  return zones != nullptr && zones->are_cells();
}

// A cell that a condition empties cannot be judged, so the window is first computed without them.
void Slot::check_without_conditions() {
  std::vector<Plane> planes;
  planes.reserve(planes_.size());
  for (const Plane& plane : planes_) planes.push_back({plane.product, plane.out, plane.nodata});
  const Task plain{task_.heights, task_.stencil, planes, task_.step};
  backend_->start(plain, metric_);
  backend_->wait();
  pipeline_.checker->compare(area_.moved(pipeline_.x, pipeline_.y), plain.without_elevation(),
                             metric_.view());
  expected_ = Checker::after_conditions(task_);
}

// With nothing that a GPU could decline.
void Slot::compute_plainly() {
  if (stored_) gather({});
  task_.stored = nullptr;
  for (const Plane& plane : planes_) {
    if (plane.tally != nullptr) plane.tally->prepare();
  }
  share_work(false, false);
  backend_->start(task_, metric_);
  backend_->wait();
}

void Slot::encode_on_host() {
  encoded_.clear();
  auto lane = sinks_.begin();
  for (std::size_t k = 0; k < planes_.size(); ++k) {
    const std::vector<Sink*>& sinks = pipeline_.targets[k].sinks;
    for (Sink* sink : sinks) {
      std::unique_ptr<SinkLane>& own = *lane++;
      if (sink == sinks.back() && encodings_[k]) continue;
      if (!own) own = sink->open_lane();
      all_void_ ? own->encode_void(area_) : own->encode(area_, planes_[k].out);
      encoded_.push_back(own.get());
    }
  }
}

void Slot::finish() {
  if (!all_void_) {
    backend_->wait();  // until now, the results may not have arrived
    if (backend_->declined()) compute_plainly();
    if (Checker* checker = pipeline_.checker) {
      task_.conditions.empty() ? checker->compare(area_.moved(pipeline_.x, pipeline_.y),
                                                  task_.without_elevation(), metric_.view())
                               : checker->compare(task_, expected_);
    }
  }
  for (std::size_t k = 0; k < planes_.size(); ++k) {
    const Plane& plane = planes_[k];
    if (plane.tally == nullptr) continue;
    if (!all_void_) {
      gather_details(*plane.tally, plane.out.read_only(), plane.nodata,
                     {metric_.view(), pipeline_.step.in_metres});
      if (plane.tally->has_another_grids_cells())
        leave_out_shared_cells(*plane.tally, plane.out.read_only(), plane.nodata, metric_.view());
    }
    if (k == 0 && wants_own_areas()) add_own_areas(*plane.tally, metric_.view());
    pipeline_.targets[k].totals->add(*plane.tally);
  }
  encode_on_host();
}

void Slot::write() {
  if (!all_void_ && task_.needs_codecs() && !backend_->store_blocks()) {
    compute_plainly();
    encode_on_host();
  }
  for (SinkLane* lane : encoded_) lane->write();
}

}  // namespace clino

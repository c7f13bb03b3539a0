#include "core/pipeline/slot.hpp"

#include "core/contract.hpp"
#include "core/totals/weighing.hpp"

namespace clino {
namespace {

bool is_all_void(const ScheduledWindow& window) {
  return !window.chunks.empty() && std::ranges::all_of(window.chunks, [&](const auto& chunk) {
    return chunk->block->is_void() || intersection(chunk->area, window.area).empty();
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

Slot::Slot(const Pipeline& pipeline, BufferPool::Buffer memory)
    : pipeline_(pipeline), memory_(std::move(memory)) {
  const Plan& plan = pipeline.plan;
  assert_that(std::ssize(pipeline.targets) <= plan.planes, "the plan has a plane for each target");
  std::byte* next = memory_->data() + plan.slot_height_bytes();
  for (const Target& target : pipeline.targets) {
    assert_that(target.zones == nullptr || target.zones == pipeline.targets.front().zones,
                "all targets have the same zones");
    planes_.push_back({.product = target.product,
                       .out = {reinterpret_cast<float*>(next), 0, 0, plan.result_stride()},
                       .nodata = target.nodata,
                       .tally = target.totals != nullptr
                                    ? &tallies_.emplace_back(target.totals->rules())
                                    : nullptr,
                       .parameters = target.parameters,
                       .is_conditional = target.is_conditional});
    writers_.resize(writers_.size() + target.sinks.size());
    next += plan.plane_bytes();
  }
  task_ = {.stencil = pipeline.stencil, .planes = planes_, .step = pipeline.step};
}

template <class Height>
View<Height> Slot::slot_heights() const {
  const Plan& plan = pipeline_.plan;
  const Index stride = plan.height_stride();
  return {reinterpret_cast<Height*>(memory_->data()) + plan.reach.rows * stride + plan.margin(),
          area_.width, area_.height, stride};
}

// Cells that the chunks do not hold are read directly from the source. That means a tile's halo, or
// every cell if the plan has no chunks.
template <class Height>
void Slot::gather(View<Height> cells, std::span<const std::shared_ptr<Chunk>> chunks) const {
  const Plan& plan = pipeline_.plan;
  for (const auto& [at, from] : source_rects(area_, plan.reach, plan.source.extent())) {
    const View<Height> to = cells.part(at.moved(-area_.x, -area_.y));
    const Rect within =
        intersection(from, grown(whole(plan.source.size), plan.source.in_chunks().beyond));
    Index from_chunks = 0;
    for (const auto& chunk : chunks) {
      chunk->block->copy_to(from, to);
      if (const Rect common = intersection(chunk->area, from); !common.empty())
        from_chunks += common.cells();
    }
    assert_that(!plan.has_chunks() || within.empty() || from_chunks == within.cells(),
                "a window's chunks cover it once");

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
  pipeline_.plan.source.is_double ? gather(slot_heights<double>(), chunks)
                                  : gather(slot_heights<float>(), chunks);
}

AnyHeights Slot::place_of_heights() const {
  std::optional<AnyHeights> heights = in_place_;
  if (heights) {
    std::visit([&](auto& all) { all.cells = all.cells.part(area_); }, *heights);
  } else if (pipeline_.plan.source.is_double) {
    heights = Heights<double>{slot_heights<double>().read_only()};
  } else {
    heights = Heights<float>{slot_heights<float>().read_only()};
  }
  std::visit([&](auto& own) { own.halo = halo_; }, *heights);
  return *heights;
}

std::optional<StoredLayers> Slot::stored_heights() const {
  const Index most_bytes = pipeline_.plan.most_decoded_bytes;
  if (most_bytes == 0 || !pipeline_.stored) return std::nullopt;
  const std::optional<StoredLayers> with_halo = pipeline_.stored(grown(in_raster(), halo_));
  if (!with_halo || decoded_bytes(*with_halo) > most_bytes) return std::nullopt;
  StoredLayers layers{.most_decoded_bytes = most_bytes};
  layers.add(*with_halo, -halo_.left, -halo_.top);
  return layers;
}

Offload Slot::no_offload() const {
  const bool on_gpu = pipeline_.plan.source.residence == Residence::gpu_memory;
  return {.input = on_gpu ? Offload::Input::gpu_heights : Offload::Input::host_heights,
          .outputs = std::vector<Offload::Output>(planes_.size())};
}

void Slot::choose_output_stages() {
  for (std::size_t k = 0; k < planes_.size(); ++k) {
    const Target& target = pipeline_.targets[k];
    const Tally* tally = planes_[k].tally;
    auto& [encoding, weighs, returns_cells] = offload_.outputs[k];
    if (pipeline_.plan.encodes_on_gpu) encoding = target.encoding;
    if (encoding) {
      encoding->window = area_;
      encoding->rules.sparse =
          encoding->rules.sparse.value_or(pipeline_.plan.source.stored_fraction < 1);
    }
    weighs = tally != nullptr && tally->needs_weighted_totals();
    returns_cells = target.sinks.size() > (encoding ? 1 : 0) || pipeline_.checker != nullptr ||
                    (tally != nullptr && tally->has_another_grids_cells());
  }
}

// Also restarts each tally, because the mask decides which cells the zones may count.
void Slot::apply_mask() {
  const Rect window = in_raster();
  Zones* zones = pipeline_.targets.front().zones;
  if (pipeline_.mask) mask_ = pipeline_.mask(window, zones != nullptr && zones->take_parts());
  for (Rect& cells : mask_.unwritten)
    cells = intersection(cells, window).moved(-window.x, -window.y);
  std::erase_if(mask_.unwritten, [](const Rect& cells) { return cells.empty(); });
  task_.blanks = mask_.unwritten;
  task_.conditions = mask_.conditions;

  for (std::size_t k = 0; k < planes_.size(); ++k) {
    Tally* tally = planes_[k].tally;
    if (tally == nullptr) continue;
    tally->start(window, mask_.uncounted);
    if (pipeline_.targets[k].zones != nullptr)
      k == 0 ? zones->cover(window, *tally) : tally->cover_as(*planes_.front().tally);
    tally->prepare();
  }
}

void Slot::start(const ScheduledWindow& window) {
  order_ = window.order;
  area_ = window.area;
  halo_ = halo_of(area_, pipeline_.plan.reach, pipeline_.plan.source.extent());
  assert_that(encloses(whole(pipeline_.plan.windows.piece), whole(area_.size())),
              "a window fits its slot");
  for (std::size_t k = 0; k < planes_.size(); ++k) {
    const std::vector<Sink*>& sinks = pipeline_.targets[k].sinks;
    View<float>& out = planes_[k].out;
    const auto all = sinks.empty() ? std::nullopt : sinks.back()->results_in_place();
    out = all ? all->part(area_) : View<float>{out.data, area_.width, area_.height, out.stride};
  }

  offload_ = no_offload();
  std::optional<StoredLayers> stored = stored_heights();
  in_place_ = pipeline_.source.in_place(grown(area_, halo_));
  all_void_ = stored ? decoded_bytes(*stored) == 0 : is_all_void(window);
  // The check is against heights that the CPU decoded, and so covers the GPU's decoding too.
  if (!all_void_ && (!stored || pipeline_.checker != nullptr)) gather(window.chunks);

  apply_mask();
  all_void_ |= mask_.unwritten.size() == 1 && mask_.unwritten.front() == whole(area_.size());
  if (!all_void_ || needs_zone_areas())
    metric_ =
        metric_over(in_raster(), pipeline_.metric_source, pipeline_.true_north, pipeline_.sun);
  if (all_void_) return;

  if (!executor_) {
    executor_ = pipeline_.backend.open_executor(memory_->first(pipeline_.plan.slot_bytes()));
    gpu_ = dynamic_cast<OffloadExecutor*>(executor_.get());
  }
  task_.heights = place_of_heights();
  if (pipeline_.checker != nullptr && !task_.conditions.empty()) check_without_conditions();
  if (stored) {
    offload_.input = Offload::Input::stored_blocks;
    offload_.blocks = std::move(*stored);
  }
  if (gpu_ != nullptr) choose_output_stages();
  launch(task_, offload_);
}

void Slot::launch(const Task& task, const Offload& offload) {
  if (gpu_ != nullptr) return gpu_->start_with(task, metric_, offload);
  assert_that(!offload.uses_codecs(), "only a backend with codecs is asked to decode");
  executor_->start(task, metric_);
}

// Computes a task with no offloaded stages, and waits for it. Such a task is declined only when the
// GPU fails, so the second attempt runs on the standby.
void Slot::compute_without_offload(const Task& task) {
  offload_ = no_offload();
  for (int attempt = 1;; ++attempt) {
    try {
      launch(task, offload_);
      return executor_->wait();
    } catch (const Declined&) {
      assert_that(attempt == 1, "the CPU declines no window");
      for (Tally& tally : tallies_) tally.prepare();
    }
  }
}

// Redoes a declined window. Reading on the CPU may find that a neighbouring tile is damaged, so the
// mask is requested again.
void Slot::fall_back() {
  if (offload_.input == Offload::Input::stored_blocks) gather({});
  apply_mask();
  compute_without_offload(task_);
}

bool Slot::needs_zone_areas() const {
  const Zones* zones = pipeline_.targets.front().zones;
  return zones != nullptr && zones->are_cells();
}

// The checker cannot judge a cell that a condition has made nodata, so the window is first computed
// and checked without the conditions.
void Slot::check_without_conditions() {
  std::vector<Plane> uncounted = planes_;
  for (Plane& plane : uncounted) plane.tally = nullptr;
  const Task unmasked{task_.heights, task_.stencil, uncounted, task_.step};
  compute_without_offload(unmasked);
  pipeline_.checker->compare(in_raster(), unmasked, metric_.view());
  expected_ = Checker::after_conditions(task_);
}

void Slot::encode_on_host() {
  encoded_.clear();
  auto next = writers_.begin();
  for (std::size_t k = 0; k < planes_.size(); ++k) {
    const std::vector<Sink*>& sinks = pipeline_.targets[k].sinks;
    for (Sink* sink : sinks) {
      std::unique_ptr<WindowWriter>& writer = *next++;
      if (sink == sinks.back() && offload_.outputs[k].encoding) continue;
      if (!writer) writer = sink->open_writer();
      all_void_ ? writer->encode_void(area_) : writer->encode(area_, planes_[k].out);
      encoded_.push_back(writer.get());
    }
  }
}

void Slot::finish() {
  if (!all_void_) {
    try {
      executor_->wait();  // until now, the results may not have arrived
    } catch (const Declined&) {
      fall_back();
    }
    if (Checker* checker = pipeline_.checker) {
      task_.conditions.empty() ? checker->compare(in_raster(), task_, metric_.view())
                               : checker->compare(task_, expected_);
    }
  }
  for (std::size_t k = 0; k < planes_.size(); ++k) {
    const Plane& plane = planes_[k];
    if (plane.tally == nullptr) continue;
    if (!all_void_) {
      gather_weighted_totals(*plane.tally, plane.out.read_only(), plane.nodata,
                             {metric_.view(), pipeline_.step.in_metres});
      if (plane.tally->has_another_grids_cells())
        leave_out_shared_cells(*plane.tally, plane.out.read_only(), plane.nodata, metric_.view());
    }
    if (k == 0 && needs_zone_areas()) add_zone_areas(*plane.tally, metric_.view());
    pipeline_.targets[k].totals->add(*plane.tally);
  }
  encode_on_host();
}

void Slot::write() {
  try {
    if (offload_.encodes()) gpu_->store_blocks();
  } catch (const Declined&) {
    fall_back();  // only the cells are needed; finish() has already added the totals
    encode_on_host();
  }
  for (WindowWriter* writer : encoded_) writer->write();
}

}  // namespace clino

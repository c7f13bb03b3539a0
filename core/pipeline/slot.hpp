#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "core/pipeline/pipeline.hpp"
#include "core/pipeline/schedule.hpp"

namespace clino {

// Carries one window from its chunks to the sinks, and holds the memory, the executor and the
// writers for that. One thread at a time calls start(), finish() and write(), in that order.
class Slot {
 public:
  Slot(const Pipeline& pipeline, BufferPool::Buffer memory);

  // Gathers the window with its halo, and hands it to the backend.
  void start(const ScheduledWindow& window);
  [[nodiscard]] bool computed() const { return all_void_ || executor_->finished(); }

  // Waits for the backend, adds the window to the totals, and encodes it.
  void finish();
  void write();
  [[nodiscard]] Index order() const { return order_; }

 private:
  [[nodiscard]] Rect in_raster() const { return area_.moved(pipeline_.x, pipeline_.y); }
  [[nodiscard]] bool needs_zone_areas() const;
  template <class Height>
  [[nodiscard]] View<Height> slot_heights() const;
  template <class Height>
  void gather(View<Height> cells, std::span<const std::shared_ptr<Chunk>> chunks) const;
  void gather(std::span<const std::shared_ptr<Chunk>> chunks) const;
  [[nodiscard]] AnyHeights place_of_heights() const;
  [[nodiscard]] std::optional<StoredLayers> stored_heights() const;
  [[nodiscard]] Offload no_offload() const;
  void choose_output_stages();
  void apply_mask();
  void launch(const Task& task, const Offload& offload);
  void compute_without_offload(const Task& task);
  void fall_back();
  void check_without_conditions();
  void encode_on_host();

  const Pipeline& pipeline_;
  BufferPool::Buffer memory_;
  std::deque<Tally> tallies_;
  std::vector<Plane> planes_;  // one for each target

  // The current window.
  Index order_ = 0;
  Rect area_;
  Halo halo_;
  bool all_void_ = false;
  WindowMask mask_;                     // its unwritten cells are relative to the window's corner
  std::optional<AnyHeights> in_place_;  // set if the backend reads the source's cells with no copy
  Offload offload_;
  Task task_;
  MetricField metric_;
  std::vector<float> expected_;  // the results that the checker expects, if there are conditions

  std::vector<std::unique_ptr<WindowWriter>> writers_;  // target by target; null until needed
  std::vector<WindowWriter*> encoded_;  // the writers that encoded the current window
  OffloadExecutor* gpu_ = nullptr;      // `executor_`, if that is an OffloadExecutor
  std::unique_ptr<Executor> executor_;  // last, so that it waits before the other members are freed
};

}  // namespace clino

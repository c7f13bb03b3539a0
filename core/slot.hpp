#pragma once

#include <deque>
#include <memory>
#include <span>

#include "core/backend.hpp"
#include "core/pipeline.hpp"
#include "core/schedule.hpp"

namespace clino {

// The memory and the lanes that one window has, from its chunks to the outputs.
// One thread at a time calls start, finish and write, in that order.
class Slot {
 public:
  Slot(const Pipeline& pipeline, std::span<std::byte> memory);

  // Gathers the window with its halo and hands it to the backend.
  void start(const ScheduledWindow& window);

  [[nodiscard]] bool computed() const { return all_void_ || backend_->finished(); }

  // Waits for the backend, then encodes.
  void finish();

  void write();

  [[nodiscard]] Index order() const { return order_; }

 private:
  template <class Height>
  [[nodiscard]] View<Height> own_heights() const;
  template <class Height>
  void gather(View<Height> cells, std::span<const std::shared_ptr<Chunk>> chunks) const;
  void gather(std::span<const std::shared_ptr<Chunk>> chunks) const;
  [[nodiscard]] AnyHeights place_of_heights() const;
  [[nodiscard]] std::optional<StoredLayers> stored_heights() const;
  void share_work(bool gpu_encodes, bool gpu_gathers);
  [[nodiscard]] bool wants_own_areas() const;
  void check_without_conditions();
  void compute_plainly();
  void encode_on_host();

  const Pipeline& pipeline_;
  std::span<std::byte> memory_;
  Index order_ = 0;
  Rect area_;
  bool all_void_ = false;
  std::vector<Rect> blanks_;
  std::deque<Tally> tallies_;
  std::vector<Plane> planes_;                       // one for each target
  std::optional<AnyHeights> in_place_;              // if the backend reads the source's own cells
  std::optional<StoredLayers> stored_;              // if the backend decodes the window
  std::vector<std::optional<Encoding>> encodings_;  // for each target, if the backend encodes it
  Task task_;
  MetricField metric_;
  std::vector<float> expected_;                   // by the check, if there are conditions
  std::vector<std::unique_ptr<SinkLane>> sinks_;  // target by target; null until needed
  std::vector<SinkLane*> encoded_;                // those of them that have this window
  std::unique_ptr<BackendLane> backend_;          // last, so that it waits before the rest is freed
};

}  // namespace clino

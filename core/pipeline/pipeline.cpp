#include "core/pipeline/pipeline.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>

#include "clino/errors.hpp"
#include "core/contract.hpp"
#include "core/parallel.hpp"
#include "core/pipeline/slot.hpp"
#include "core/progress.hpp"

namespace clino {
namespace {

// A few tiles far apart, or a few zones on a mosaic, need only the windows that they touch.
WindowList windows_to_take(const Pipeline& pipeline) {
  const Plan& plan = pipeline.plan;
  const Zones* zones = pipeline.targets.front().zones;
  const auto every_sink = [&](auto holds) {
    return std::ranges::all_of(pipeline.targets, [&](const Target& target) {
      return std::ranges::all_of(target.sinks, holds);
    });
  };
  if (!plan.source.concurrent || (zones != nullptr && zones->are_cells()) ||
      !every_sink([](const Sink* sink) { return sink->ignores_voids(); }))
    return std::nullopt;
  if (pipeline.only_for_zones && zones != nullptr &&
      every_sink([](const Sink*) { return false; })) {
    if (std::optional<std::vector<Rect>> areas = zones->occupied()) {
      for (Rect& area : *areas) area = area.moved(-pipeline.x, -pipeline.y);
      if (WindowList few = few_windows_in(plan, *areas)) return few;
    }
  }
  constexpr Index worth_asking = 4096;
  const auto areas =
      plan.windows.count() > worth_asking ? pipeline.source.occupied() : std::nullopt;
  return areas ? few_windows_in(plan, *areas) : std::nullopt;
}

// No thread has a fixed role. Each thread takes the most urgent step that is possible, so the
// stages balance themselves and no step waits for another while it runs. One mutex guards all the
// bookkeeping.
class StepRunner {
 public:
  explicit StepRunner(const Pipeline& pipeline)
      : pipeline_(pipeline),
        plan_(pipeline.plan),
        memory_(pipeline.memory != nullptr ? *pipeline.memory : own_memory_),
        schedule_(plan_, windows_to_take(pipeline)),
        prefetch_schedule_(schedule_),
        spare_chunks_(plan_.chunk_buffers) {
    while (std::ssize(slots_) < plan_.slots)
      free_slots_.push_back(&slots_.emplace_back(pipeline, memory_.slots.take(plan_.slot_bytes())));
    std::ranges::reverse(free_slots_);
    look_ahead();
    if (plan_.source.is_remote()) pipeline.source.expect(areas_to_expect());
  }

  // `between_steps` may be empty. It is called with no lock held, and may throw.
  void work(const std::stop_token& stop, const std::function<void()>& between_steps = {}) {
    const auto wake_all = [this] {
      const Lock lock(mutex_);
      work_possible_.notify_all();
    };
    const std::stop_callback on_stop(stop, wake_all);
    Lock lock(mutex_);
    while (!stop.stop_requested() && written_ < schedule_.count()) {
      if (const Step step = most_urgent()) {
        (this->*step)(lock);
        if (between_steps) unlocked(lock, between_steps);
      } else {
        assert_that(running_ > 0, "the plan leaves enough buffers to go on");
        work_possible_.wait(lock);  // only the end of a running step can make another possible
      }
    }
    work_possible_.notify_all();
  }

  [[nodiscard]] double fraction_done() const {
    return static_cast<double>(written_) / static_cast<double>(schedule_.count());
  }

 private:
  using Lock = std::unique_lock<std::mutex>;
  using Step = void (StepRunner::*)(Lock&);

  // Later stages come first, because they free the memory that earlier stages need.
  Step most_urgent() {
    if (!encoded_.empty() && (!plan_.writes_in_order || encoded_.contains(written_)))
      return &StepRunner::write;
    if (!computing_.empty() && computing_.front()->computed()) return &StepRunner::finish;
    if (!free_slots_.empty() && !waiting_.empty() && is_read(waiting_.front())) {
      return &StepRunner::start;
    }
    if (!unread_.empty() && spare_chunks_ > 0 && (plan_.source.concurrent || reading_ == 0)) {
      return &StepRunner::read;
    }
    return computing_.empty() ? nullptr : &StepRunner::finish;  // nothing better to do than wait
  }

  static bool is_read(const ScheduledWindow& window) {
    return std::none_of(window.chunks.begin(), window.chunks.end(),
                        [](const auto& chunk) { return !chunk->block; });
  }

  // Runs `action` with the lock released. It first wakes one more thread if another step is ready.
  template <class Action>
  void unlocked(Lock& lock, const Action& action) {
    ++running_;
    const bool more = most_urgent() != nullptr;
    lock.unlock();
    if (more) work_possible_.notify_one();
    action();
    lock.lock();
    --running_;
  }

  void look_ahead() {
    while (!schedule_.finished() && std::ssize(waiting_) <= plan_.slots) {
      waiting_.push_back(schedule_.next(unread_));
    }
  }

  // Returns the next chunks for a remote source to prefetch. They are given in batches of a sixth
  // of Plan::prefetch_cells(), so that the source can merge their requests.
  std::vector<Rect> areas_to_expect() {
    std::vector<Rect> areas;
    if (!plan_.source.is_remote() || expected_cells_ > plan_.prefetch_cells() / 6 * 5) return areas;
    for (std::deque<std::shared_ptr<Chunk>> fresh;
         expected_cells_ < plan_.prefetch_cells() && !prefetch_schedule_.finished();
         fresh.clear()) {
      prefetch_schedule_.next(fresh);
      for (const auto& chunk : fresh) expected_cells_ += areas.emplace_back(chunk->area).cells();
    }
    return areas;
  }

  void read(Lock& lock) {
    const std::shared_ptr<Chunk> chunk = std::move(unread_.front());
    unread_.pop_front();
    --spare_chunks_;
    ++reading_;
    std::shared_ptr<const Block> block;
    expected_cells_ -= chunk->area.cells();
    const std::vector<Rect> coming = areas_to_expect();
    unlocked(lock, [&] {
      if (!coming.empty()) pipeline_.source.expect(coming);
      block = memory_.blocks.get(
          {&pipeline_.source, chunk->area, plan_.source.is_double, BlockCache::Keep::no,
           plan_.chunk_bytes()},
          [&](const HeightBuffer& cells) { return pipeline_.source.read(chunk->area, cells); });
    });
    --reading_;
    chunk->block = std::move(block);
  }

  void start(Lock& lock) {
    ScheduledWindow window = std::move(waiting_.front());
    waiting_.pop_front();
    look_ahead();
    Slot* slot = free_slots_.back();
    free_slots_.pop_back();
    bool computed = false;
    unlocked(lock, [&] {
      slot->start(window);
      computed = slot->computed();
    });
    for (auto& chunk : window.chunks) {
      if (chunk.use_count() == 1) ++spare_chunks_;  // the count is exact under the lock
      chunk.reset();
    }
    if (computed) {
      encode(lock, slot);  // while the results are in this core's cache
    } else {
      computing_.push_back(slot);
    }
  }

  void finish(Lock& lock) {
    Slot* slot = computing_.front();
    computing_.pop_front();
    encode(lock, slot);
  }

  void encode(Lock& lock, Slot* slot) {
    unlocked(lock, [&] { slot->finish(); });
    encoded_.emplace(slot->order(), slot);
  }

  // A file is written in order, so that the same job always lays out its blocks alike.
  void write(Lock& lock) {
    Slot* slot = encoded_.extract(encoded_.begin()).mapped();
    unlocked(lock, [&] { slot->write(); });
    ++written_;
    free_slots_.push_back(slot);
  }

  const Pipeline& pipeline_;
  const Plan& plan_;
  PassMemory own_memory_;
  PassMemory& memory_;
  std::deque<Slot> slots_;

  std::mutex mutex_;
  std::condition_variable work_possible_;

  Schedule schedule_;
  Schedule prefetch_schedule_;  // a copy of the schedule that runs ahead, for prefetching
  Index expected_cells_ = 0;
  Index spare_chunks_;  // how many more chunks may be held at once
  std::vector<Slot*> free_slots_;
  std::deque<std::shared_ptr<Chunk>> unread_;
  std::deque<ScheduledWindow> waiting_;  // windows that wait for their chunks or for a slot
  std::deque<Slot*> computing_;
  std::map<Index, Slot*> encoded_;
  std::atomic<Index> written_ = 0;
  int running_ = 0;
  int reading_ = 0;
};

}  // namespace

void run_pipeline(const Pipeline& pipeline, const Progress& progress) {
  StepRunner runner(pipeline);
  const Plan& plan = pipeline.plan;
  if (plan.threads == 1 && !plan.source.is_remote() && pipeline.backend.may_use_callers_thread()) {
    using Clock = std::chrono::steady_clock;
    Clock::time_point due;
    const auto report_if_due = [&] {
      if (!progress || Clock::now() < due) return;
      report(progress, runner.fraction_done());
      due = Clock::now() + progress_interval;
    };
    report_if_due();
    return runner.work({}, report_if_due);
  }
  run_threads(
      pipeline.plan.threads, [&](const std::stop_token& stop) { runner.work(stop); },
      [&] { return runner.fraction_done(); }, progress);
}

}  // namespace clino

#include "core/pipeline.hpp"

#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "clino/errors.hpp"
#include "core/pages.hpp"
#include "core/progress.hpp"
#include "core/slot.hpp"

namespace clino {
namespace {

// No thread has a role. Each takes the most urgent step that is possible, so the stages balance
// themselves and no step waits for another while it runs. One mutex guards all the bookkeeping.
class Pipeline {
 public:
  explicit Pipeline(const Job& job)
      : job_(job),
        plan_(job.plan),
        chunk_memory_(plan_.chunk_buffers * plan_.chunk_bytes()),
        slot_memory_(plan_.slots * plan_.slot_bytes()),
        schedule_(plan_) {
    for (Index k = plan_.chunk_buffers; k-- > 0;) {
      free_buffers_.push_back(&chunk_memory_.bytes()[k * plan_.chunk_bytes()]);
    }
    for (Index k = plan_.slots; k-- > 0;) {
      const auto memory = slot_memory_.bytes().subspan(k * plan_.slot_bytes(), plan_.slot_bytes());
      free_slots_.push_back(&slots_.emplace_back(job, memory));
    }
    look_ahead();
  }

  void run(const Progress& progress) {
    {
      std::vector<std::jthread> workers;
      guarded([&] {
        for (int k = 0; k < plan_.threads; ++k) {
          workers.emplace_back([this] { guarded([this] { work(); }); });
        }
        watch(progress);
      });
    }
    if (error_) std::rethrow_exception(error_);
  }

 private:
  using Lock = std::unique_lock<std::mutex>;
  using Step = void (Pipeline::*)(Lock&);

  template <class Action>
  void guarded(Action action) {
    try {
      action();
    } catch (...) {
      const Lock lock(mutex_);
      if (!error_) error_ = std::current_exception();
    }
    // Whoever gets here has seen the job end, well or badly.
    work_possible_.notify_all();
    ended_.notify_all();
  }

  [[nodiscard]] bool over() const { return error_ || written_ == plan_.windows.count(); }

  void watch(const Progress& progress) {
    Lock lock(mutex_);
    while (!over()) {
      const double done =
          static_cast<double>(written_) / static_cast<double>(plan_.windows.count());
      lock.unlock();
      report(progress, done);
      lock.lock();
      ended_.wait_for(lock, std::chrono::milliseconds(40), [this] { return over(); });
    }
  }

  void work() {
    Lock lock(mutex_);
    while (!over()) {
      if (const Step step = most_urgent()) {
        (this->*step)(lock);
      } else if (running_ > 0) {
        work_possible_.wait(lock);  // a running step's end is what makes another possible
      } else {
        throw Error("The plan left too few buffers to go on; this is a fault in clino.");
      }
    }
  }

  // Later stages first: they free the memory that earlier ones need.
  Step most_urgent() {
    if (encoded_.contains(written_)) return &Pipeline::write;
    if (!computing_.empty() && computing_.front()->computed()) return &Pipeline::finish;
    if (!free_slots_.empty() && !waiting_.empty() && is_read(waiting_.front())) {
      return &Pipeline::start;
    }
    if (!unread_.empty() && !free_buffers_.empty() && (plan_.source.concurrent || reading_ == 0)) {
      return &Pipeline::read;
    }
    return computing_.empty() ? nullptr : &Pipeline::finish;  // nothing better to do than wait
  }

  static bool is_read(const ScheduledWindow& window) {
    return std::none_of(window.chunks.begin(), window.chunks.end(),
                        [](const auto& chunk) { return chunk->state == Chunk::State::unread; });
  }

  // Each thread that sets to work wakes one more if there is work for it.
  template <class Action>
  void unlocked(Lock& lock, Action action) {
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

  void read(Lock& lock) {
    const std::shared_ptr<Chunk> chunk = std::move(unread_.front());
    unread_.pop_front();
    std::byte* buffer = free_buffers_.back();
    free_buffers_.pop_back();
    ++reading_;
    bool filled = false;
    unlocked(lock, [&] {
      const Rect& area = chunk->area;
      const auto as = [&]<class T>(T* cells) {
        return HeightBuffer(View<T>{cells, area.width, area.height, plan_.chunk_buffer.width});
      };
      filled = job_.source.read(area, plan_.source.wide ? as(reinterpret_cast<double*>(buffer))
                                                        : as(reinterpret_cast<float*>(buffer)));
    });
    --reading_;
    chunk->cells = buffer;
    chunk->state = filled ? Chunk::State::filled : Chunk::State::all_void;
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
      if (chunk.use_count() == 1) free_buffers_.push_back(chunk->cells);  // exact under the lock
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

  // One at a time and in order, so that the same job always gives the same file.
  void write(Lock& lock) {
    Slot* slot = encoded_.extract(written_).mapped();
    unlocked(lock, [&] { slot->write(); });
    ++written_;
    free_slots_.push_back(slot);
  }

  const Job& job_;
  const Plan& plan_;
  Pages chunk_memory_;
  Pages slot_memory_;
  std::deque<Slot> slots_;

  std::mutex mutex_;
  std::condition_variable work_possible_;
  std::condition_variable ended_;
  Schedule schedule_;
  std::vector<std::byte*> free_buffers_;
  std::vector<Slot*> free_slots_;
  std::deque<std::shared_ptr<Chunk>> unread_;
  std::deque<ScheduledWindow> waiting_;  // for their chunks or for a slot
  std::deque<Slot*> computing_;
  std::map<Index, Slot*> encoded_;
  Index written_ = 0;
  int running_ = 0;
  int reading_ = 0;
  std::exception_ptr error_;
};

}  // namespace

void run_pipeline(const Job& job, const Progress& progress) {
  Pipeline(job).run(progress);
}

}  // namespace clino

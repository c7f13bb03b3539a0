#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include "core/plan.hpp"

namespace clino {

// Input cells that are read once and shared by the windows that need them.
struct Chunk {
  enum class State { unread, filled, all_void };

  Rect area;
  State state = State::unread;
  std::byte* cells = nullptr;  // rows of Plan::chunk_buffer.width
};

struct ScheduledWindow {
  Index order = 0;
  Rect area;
  std::vector<std::shared_ptr<Chunk>> chunks;  // all that the window and its halo need
};

// Walks a plan's windows in order and names their chunks. It lets go of a chunk at the last window
// that needs it, so a chunk lives exactly as long as it is of use. Does no I/O.
class Schedule {
 public:
  explicit Schedule(const Plan& plan) : plan_(plan) {}

  [[nodiscard]] bool finished() const { return order_ == plan_.windows.count(); }

  // Appends to `fresh` the chunks that no earlier window named.
  ScheduledWindow next(std::deque<std::shared_ptr<Chunk>>& fresh);

 private:
  [[nodiscard]] std::vector<SourceRect> rects_for(const Rect& area) const;
  [[nodiscard]] Index panel_end() const;
  [[nodiscard]] Rect panel_reach() const;
  [[nodiscard]] bool needed_later(const Rect& chunk, const Rect& window) const;
  void advance();

  const Plan& plan_;
  Index order_ = 0;
  Index panel_begin_ = 0;
  Index column_ = 0;
  Index row_ = 0;
  std::unordered_map<Index, std::shared_ptr<Chunk>> held_;
};

}  // namespace clino

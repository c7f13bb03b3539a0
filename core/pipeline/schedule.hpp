#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include "core/pipeline/block_cache.hpp"
#include "core/pipeline/plan.hpp"

namespace clino {

// Whole input blocks that are read at once, and shared by the windows that need them.
struct Chunk {
  Rect area;
  std::shared_ptr<const Block> block;  // null until it has been read
};

struct ScheduledWindow {
  Index order = 0;
  Rect area;
  std::vector<std::shared_ptr<Chunk>> chunks;  // every chunk that the window and its halo need
};

// few_windows_in() returns the row-major numbers of the windows that touch any of the areas, in
// order. It returns nullopt if they are so many that it is better to take every window.
using WindowList = std::optional<std::vector<Index>>;
WindowList few_windows_in(const Plan& plan, const std::vector<Rect>& areas);

// Walks a plan's windows in order and lists each window's chunks. The schedule releases a chunk at
// the last window that needs it, so a chunk lives exactly as long as it is of use. It does no I/O.
class Schedule {
 public:
  explicit Schedule(const Plan& plan, WindowList only = std::nullopt)
      : plan_(plan), only_(std::move(only)) {}

  [[nodiscard]] Index count() const { return only_ ? std::ssize(*only_) : plan_.windows.count(); }
  [[nodiscard]] bool finished() const { return order_ == count(); }

  // Returns the next window, and appends to `fresh` any of its chunks that are newly needed.
  ScheduledWindow next(std::deque<std::shared_ptr<Chunk>>& fresh);

 private:
  [[nodiscard]] std::vector<SourceRect> rects_for(const Rect& area) const;
  [[nodiscard]] Rect listed(Index order) const;
  [[nodiscard]] Index panel_end() const;
  [[nodiscard]] Rect panel_reach() const;
  [[nodiscard]] bool needed_later(const Rect& chunk, const Rect& window) const;
  void advance();

  const Plan& plan_;
  WindowList only_;

  Index order_ = 0;
  Index panel_begin_ = 0;
  Index column_ = 0;
  Index row_ = 0;
  std::unordered_map<Index, std::shared_ptr<Chunk>> held_;
};

}  // namespace clino

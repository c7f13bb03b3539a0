#pragma once

// Finds the values that cannot be heights, though the input does not mark them as voids.
//
//   a usual fill that the ground around it does not come near        becomes a void
//   patches of 0, or of a possible fill, far from every other height stop the job
//   0 along an edge that no coast has (collar.hpp)                   stops the job
//   a step that no ground has, amid ordinary ground                  stops the job
//   heights that are larger than any planet                          stop the job
//
// Ramps and noise are steep everywhere, which is how they are told from these.

#include <atomic>
#include <functional>
#include <mutex>
#include <string>

#include "core/fills.hpp"
#include "core/pipeline/source.hpp"
#include "core/warnings.hpp"
#include "io/input/height_extremes.hpp"

namespace clino {

// What the check needs to know about an input.
struct HeightRules {
  enum class Mode {
    apply,
    warn,  // only warn about fills, which stay heights as they do in gdaldem
    trust,
  };

  Mode mode = Mode::trust;
  std::string input;  // the job's input name, so that a set of tiles warns only once per fill
  double metres_per_step = 1;
  double metres_at_zero = 0;
  std::optional<double> cell_metres;  // a cell's longer side, if its unit is known
  bool from_colours = false;
  bool whole_numbers = false;
  bool is_double = false;  // see SourceLayout
  // For a tile: whether any tile of the set has low ground, since a beach may lie in another tile.
  std::function<bool()> set_has_low_ground;
};

// Checks the heights of one file or array. Thread-safe.
class HeightCheck {
 public:
  // Reads the stored values of an area, with declared voids as NaN. Returns false if the whole area
  // is void.
  using Reader = std::function<bool(const Rect& area, const HeightBuffer& cells)>;

  // `read_again` must be able to read any part of `extent`. It may be an empty function.
  HeightCheck(std::string name, HeightRules rules, const Rect& extent, Reader read_again,
              Warnings& warnings);

  // Turns the fills in an area's cells into NaN. Throws InputError for impossible ground.
  template <class Height>
  void apply(const Rect& area, View<Height> cells);

  // Like apply(), for read-only cells. Returns a fill value that the cells hold, if any, instead of
  // replacing it.
  template <class Height>
  std::optional<Height> inspect(const Rect& area, View<const Height> cells, Height nodata);

  // The limits for a GPU that decodes blocks itself. It hands back to the CPU any window that this
  // check needs to see.
  [[nodiscard]] HeightLimits limits() const;

  // Whether the input has non-zero heights near 0, as a real coast does. Judged from the cells seen
  // so far and a sample of the whole input.
  [[nodiscard]] bool has_low_ground();

 private:
  template <class Height>
  bool is_fill(Height value, const Rect& area, View<const Height> cells, Height nodata) const;
  template <class Height>
  void refuse_impossible_steps(const Rect& area, View<const Height> cells, Height nodata,
                               const HeightExtremes& extremes) const;
  template <class Height>
  void refuse_collar(View<const Height> cells, Height nodata, const HeightExtremes& extremes);
  template <class Height>
  void refuse_patches(Height value, View<const Height> cells, Height nodata) const;
  template <class Height>
  void sample_for_collar();
  void note_least(double height);

  std::string name_;
  HeightRules rules_;
  HeightLimits limits_;
  Rect extent_;
  Reader read_again_;
  Warnings& warnings_;
  std::atomic<double> known_fill_ = NAN;
  std::atomic<bool> has_zero_ = false;
  std::atomic<bool> zeros_are_judged_ = false;
  std::atomic<double> least_nonzero_ = INFINITY;  // the least non-zero magnitude seen so far
  std::once_flag sampled_;
  double wall_in_sample_ = 0;  // the least height of a wall beside zeros in the sample, or 0
  int zero_corners_ = 0;
};

}  // namespace clino

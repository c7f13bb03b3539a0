#pragma once

/// Jobs on cells in memory. Any number of threads may call these at once. Results are Float32, with
/// NaN for nodata, and have the bits that a file of the same heights would give.

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "clino/errors.hpp"
#include "clino/options.hpp"
#include "clino/report.hpp"

struct CUstream_st;  // cudaStream_t points to one

#pragma GCC visibility push(default)
namespace clino {

/// Heights that the caller owns. Strides count cells, and may be negative.
struct HeightView {
  enum class Kind { signed_integer, unsigned_integer, floating };

  HeightView() = default;

  /// With no `stride`, rows follow each other without a gap.
  template <class T>
  HeightView(const T* first, std::int64_t columns, std::int64_t rows, std::int64_t stride = 0)
      : data(first),
        kind(std::is_floating_point_v<T> ? Kind::floating
             : std::is_signed_v<T>       ? Kind::signed_integer
                                         : Kind::unsigned_integer),
        cell_bytes(sizeof(T)),
        width(columns),
        height(rows),
        row_stride(stride != 0 ? stride : columns) {
    static_assert(std::is_arithmetic_v<T>);
  }

  const void* data = nullptr;  ///< the first cell of the first row
  Kind kind = Kind::floating;
  int cell_bytes = 4;
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 1;
  std::optional<double> nodata;  ///< beside NaN, anything beyond 1e30, and the usual fill values

  /// If not null, a flag for each cell that is true for a void, with strides of its own.
  const bool* mask = nullptr;
  std::int64_t mask_row_stride = 0;
  std::int64_t mask_column_stride = 1;
};

/// Room for as many results as there are heights. It must not overlap them.
struct ResultView {
  float* data = nullptr;
  std::int64_t row_stride = 0;  ///< in cells; 0 if rows follow each other without a gap
};

/// What a file would say of its cells.
struct GridDescription {
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::optional<std::array<double, 6>> transform;  ///< GDAL's geotransform
  std::string crs;
  std::string height_unit;
  double height_scale = 1;
  InputOptions overrides;  ///< those of distances and units, and `trust_heights`
  North north = North::automatic;
  double height_offset = 0;  ///< added after `height_scale`
};

/// How far apart cells are. Make one for many calls; copies are cheap.
class Grid {
 public:
  /// North-up cells, for an array of any size, in the heights' unit.
  Grid(double cell_width, double cell_height);
  explicit Grid(double cell_size) : Grid(cell_size, cell_size) {}

  /// Settles distances and units as for a file.
  explicit Grid(const GridDescription& description);

  /// For clino's own use.
  struct State;
  static Grid of(State&& state);
  [[nodiscard]] const State& state() const { return *state_; }

 private:
  std::shared_ptr<const State> state_;
};

struct ArrayOptions {
  Stencil stencil;             ///< its `north` is the grid's to say
  ExecutionOptions execution;  ///< Device::automatic is the CPU, where the cells are
  bool check = false;
  Progress progress;
  Questions questions;  ///< with classes, the results are their numbers from 1, and 0 for nodata
};

/// From host memory to host memory. The report has statistics only if there are questions.
Report slope(const HeightView& heights, const ResultView& out, const Grid& grid,
             const ArrayOptions& options = {});
Report derive(std::string_view product, const HeightView& heights, const ResultView& out,
              const Grid& grid, const ArrayOptions& options = {});

/// The slope's statistics, classes and zones, as stats() gives them for a file.
Report stats(const HeightView& heights, const Grid& grid, const ArrayOptions& options = {});

/// From device memory to device memory, on the current GPU. Heights are float or double, with a
/// column stride of 1. These queue one kernel on `stream` and return: they wait for nothing, and
/// allocate nothing unless the grid's distances vary, whose table then goes through the stream's
/// memory pool. Roughness with `over` takes several kernels, and scratch memory from that pool.
/// A grid that wraps round the world is refused.
void slope_on_device(const HeightView& heights, const ResultView& out, const Grid& grid,
                     CUstream_st* stream, const Stencil& stencil = {});
void derive_on_device(std::string_view product, const HeightView& heights, const ResultView& out,
                      const Grid& grid, CUstream_st* stream, const Stencil& stencil = {});

}  // namespace clino
#pragma GCC visibility pop

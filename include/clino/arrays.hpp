#pragma once

/// Jobs on arrays in memory. Any number of threads may call these functions at once. Results are
/// Float32, with NaN for nodata, and are bit-identical to those from a file of the same heights.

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

struct CUstream_st;  // cudaStream_t is a pointer to this type

#pragma GCC visibility push(default)
namespace clino {

/// A view of heights that the caller owns. Strides are in cells, and may be negative.
struct HeightView {
  enum class Kind { signed_integer, unsigned_integer, floating };

  HeightView() = default;

  /// `stride` is the row stride in cells. If it is 0, the rows are contiguous.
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
  /// A value that marks voids, besides NaN, anything beyond 1e30, and the usual fill values.
  std::optional<double> nodata;

  /// An optional mask with one flag per cell, true for a void. The mask has separate strides.
  const bool* mask = nullptr;
  std::int64_t mask_row_stride = 0;
  std::int64_t mask_column_stride = 1;

  /// A batch has several layers of that size, each computed by itself on the same grid.
  std::int64_t layers = 1;
  std::int64_t layer_stride = 0;  ///< 0 if each layer follows the last row of the one before
  std::int64_t mask_layer_stride = 0;
};

/// The caller's buffer for the results, one per height. It must not overlap the heights.
struct ResultView {
  float* data = nullptr;
  std::int64_t row_stride = 0;  ///< in cells; 0 if the rows are contiguous
  std::int64_t layer_stride =
      0;  ///< in cells; 0 if each layer follows the last row of the one before
};

/// An array's georeferencing and height unit: the information that a raster file would carry.
struct GridDescription {
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::optional<std::array<double, 6>> transform;  ///< GDAL's geotransform
  std::string crs;
  std::string height_unit;
  double height_scale = 1;
  InputOptions overrides;  ///< only the options for distances and units, and `trust_heights`
  North north = North::automatic;
  double height_offset = 0;  ///< added after `height_scale`
};

/// The distances between an array's cells. Make one Grid and reuse it; copies are cheap.
class Grid {
 public:
  /// A north-up grid that fits an array of any size. The cell size is in the heights' unit.
  Grid(double cell_width, double cell_height);
  explicit Grid(double cell_size) : Grid(cell_size, cell_size) {}

  /// Resolves distances and units by the same rules as for a file.
  explicit Grid(const GridDescription& description);

  /// Internal to clino.
  struct State;
  static Grid of(State&& state);
  [[nodiscard]] const State& state() const { return *state_; }

 private:
  explicit Grid(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

struct ArrayOptions {
  Stencil stencil;             ///< `stencil.north` is ignored, because the grid decides it
  ExecutionOptions execution;  ///< Device::automatic means the CPU, since the cells are on the host
  bool check = false;
  Progress progress;
  Questions questions;  ///< with classes, the results are class numbers from 1, and 0 for nodata
};

/// Computes slope, or the named product, from heights in host memory into `out`, also in host
/// memory. The report has statistics only if `options.questions` asks for something.
Report slope(const HeightView& heights, const ResultView& out, const Grid& grid,
             const ArrayOptions& options = {});
Report derive(std::string_view product, const HeightView& heights, const ResultView& out,
              const Grid& grid, const ArrayOptions& options = {});

/// Returns the slope's statistics, classes and zones, as stats() does for a file.
Report stats(const HeightView& heights, const Grid& grid, const ArrayOptions& options = {});

/// Computes slope, or the named product, from device memory to device memory on the current GPU.
/// Heights must be float or double, with a column stride of 1.
///
/// These functions queue one kernel on `stream` and return without waiting. They allocate nothing
/// unless the grid's distances vary, in which case the table of distances comes from the stream's
/// memory pool. Roughness with `over` takes several kernels, and scratch memory from that pool.
/// Throws UsageError for a grid that wraps round the world.
void slope_on_device(const HeightView& heights, const ResultView& out, const Grid& grid,
                     CUstream_st* stream, const Stencil& stencil = {});
void derive_on_device(std::string_view product, const HeightView& heights, const ResultView& out,
                      const Grid& grid, CUstream_st* stream, const Stencil& stencil = {});

}  // namespace clino
#pragma GCC visibility pop

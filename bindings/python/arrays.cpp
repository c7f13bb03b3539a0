// Python bindings for jobs on arrays, and for their grids.

#include "bindings/python/calls.hpp"
#include "jobs/arrays/array_job.hpp"
#include "jobs/arrays/labelled.hpp"
#include "jobs/describe.hpp"
#include "jobs/device_policy.hpp"
#include "jobs/options/over.hpp"
#include "kernels/backends.hpp"
#include "kernels/catalogue.hpp"

namespace clino {
namespace {

using Names = std::vector<std::string>;
// Arrays have two dimensions, or three for a batch.
using AnyArray = nb::ndarray<nb::ro>;
using FloatArray = nb::ndarray<float>;
using MaskArray = std::optional<nb::ndarray<const bool, nb::device::cpu>>;
using Four = std::array<Index, 4>;
using At = std::optional<std::tuple<Index, Index, Four>>;

template <class Array>
std::size_t rows_axis_of(const Array& array) {
  if (array.ndim() != 2 && array.ndim() != 3)
    throw UsageError("An array must have two or three dimensions.");
  return array.ndim() - 2;
}

// Converts a Python array to the view and the placement that the engine takes. If `at` is given,
// the array includes a halo, which the view excludes.
std::pair<HeightView, std::optional<Placement>> view_of(const AnyArray& array,
                                                        const Options& options, const At& at,
                                                        const MaskArray& mask = {}) {
  using Code = nb::dlpack::dtype_code;
  const auto code = static_cast<Code>(array.dtype().code);
  if (code != Code::Int && code != Code::UInt && code != Code::Float) {
    throw UsageError("Heights must be real numbers.");
  }
  HeightView view;
  view.data = array.data();
  view.kind = code == Code::Float ? HeightView::Kind::floating
              : code == Code::Int ? HeightView::Kind::signed_integer
                                  : HeightView::Kind::unsigned_integer;
  view.cell_bytes = static_cast<int>(array.itemsize());
  const std::size_t rows = rows_axis_of(array);
  view.height = static_cast<Index>(array.shape(rows));
  view.width = static_cast<Index>(array.shape(rows + 1));
  view.row_stride = array.stride(rows);
  view.column_stride = array.stride(rows + 1);
  view.layers = rows > 0 ? static_cast<Index>(array.shape(0)) : 1;
  view.layer_stride = rows > 0 ? array.stride(0) : 0;
  if (view.layers > 1 && view.layer_stride == 0 && array.size() > 0)
    throw UsageError("The layers of a batch cannot be one and the same.");
  view.nodata = options.input.nodata;
  if (mask) {
    if (rows_axis_of(*mask) != rows || mask->size() != array.size())
      throw UsageError("The mask's shape is not the heights'.");
    view.mask = mask->data();
    view.mask_row_stride = mask->stride(rows);
    view.mask_column_stride = mask->stride(rows + 1);
    view.mask_layer_stride = rows > 0 ? mask->stride(0) : 0;
  }
  if (!at) return {view, std::nullopt};

  const auto [x, y, sides] = *at;
  const auto [left, right, top, bottom] = sides;
  view.data = static_cast<const std::byte*>(view.data) +
              (left * view.column_stride + top * view.row_stride) * view.cell_bytes;
  if (mask) view.mask += left * view.mask_column_stride + top * view.mask_row_stride;
  view.width -= left + right;
  view.height -= top + bottom;
  return {view, Placement{x, y, {left, right, top, bottom}}};
}

std::vector<ResultView> results_in(const std::vector<FloatArray>& all, const HeightView& heights) {
  std::vector<ResultView> views;
  for (const FloatArray& out : all) {
    const std::size_t rows = rows_axis_of(out);
    if (Size(out.shape(rows + 1), out.shape(rows)) != Size(heights.width, heights.height) ||
        (rows > 0 ? static_cast<Index>(out.shape(0)) : 1) != heights.layers)
      throw UsageError("The results' shape is not the heights'.");
    if (out.stride(rows + 1) != 1 && heights.width > 1 && out.size() > 0)
      throw UsageError("The results need whole rows.");
    views.push_back(
        {out.data(), heights.height > 1 ? out.stride(rows) : 0, rows > 0 ? out.stride(0) : 0});
  }
  return views;
}

std::vector<const Product*> products_named(const Names& names) {
  std::vector<const Product*> products;
  for (const std::string& name : names) products.push_back(&measure_named(name));
  return products;
}

// A request for products of arrays on one grid. It is checked once, and serves any number of calls.
struct ArrayCall {
  Request request;
  Grid grid;
};

// Returns the warnings that the grid does not have already, and the report if there is a check to
// judge.
std::pair<std::vector<std::string>, std::string> on_host(const ArrayCall& call,
                                                         const AnyArray& heights,
                                                         const MaskArray& mask,
                                                         const std::vector<FloatArray>& out,
                                                         const At& at) {
  const auto [view, placement] = view_of(heights, call.request.options, at, mask);
  const std::vector<ResultView> results = results_in(out, view);
  const Progress progress = relay(Py_None);
  const WithoutGil released;
  Report report = run_array_job(call.request, view, results, call.grid, placement, progress);
  std::erase_if(report.warnings, [&](const std::string& one) {
    return std::ranges::count(call.grid.state().warnings, one) > 0;
  });
  return {report.warnings, report.check ? to_json(report) : ""};
}

void on_stream(const ArrayCall& call, const AnyArray& heights, const std::vector<FloatArray>& out,
               const At& at, std::uintptr_t stream) {
  const auto [view, placement] = view_of(heights, call.request.options, at);
  const WithoutGil released;
  queue_array_job(call.request, view, results_in(out, view), call.grid, placement,
                  std::bit_cast<CUstream_st*>(stream));
}

nb::ndarray<float> in_new_memory(const ArrayCall& call, const AnyArray& heights, const At& at) {
  const auto placed = view_of(heights, call.request.options, at);
  const HeightView& view = placed.first;
  using Memory = std::shared_ptr<float>;
  Memory memory;
  {
    const WithoutGil released;
    memory =
        fill_on_gpu(heights.device_id(), view.width * view.height * view.layers, [&](float* out) {
          queue_array_job(call.request, view, std::array{ResultView{out}}, call.grid, placed.second,
                          nullptr);
        });
  }
  const nb::capsule owner(new Memory(memory),
                          [](void* held) noexcept { delete static_cast<Memory*>(held); });
  const std::array shape{static_cast<std::size_t>(view.layers),
                         static_cast<std::size_t>(view.height),
                         static_cast<std::size_t>(view.width)};
  return {memory.get(), heights.ndim(),     &shape[3 - heights.ndim()], owner,
          nullptr,      nb::dtype<float>(), nb::device::cuda::value,    heights.device_id()};
}

// A DataArray's coordinates and attributes, as _native.pyi describes them.
using Items = std::map<std::string, std::string>;
using AxisLabels = std::tuple<std::string, Items, std::vector<double>>;
using Labels = std::tuple<AxisLabels, AxisLabels, Items, Items, std::array<std::vector<double>, 4>>;

CfAxis axis_of(const AxisLabels& axis) {
  const auto& [name, attributes, centres] = axis;
  return {name, Attributes(attributes), centres};
}

CfVariable variable_of(const Labels& labels, Size size) {
  const auto& [rows, columns, attributes, mapping, listed] = labels;
  return {"The array",         size,  axis_of(rows), axis_of(columns), Attributes(attributes),
          Attributes(mapping), listed};
}

Extent extent_of(const Grid& grid) {
  return {grid.state().dem.place.size, grid.state().dem.wrap_columns};
}

void define_grid(nb::module_& module) {
  const auto make = [](Grid* self, Index width, Index height, const Names& planes,
                       const std::optional<Labels>& labels, const Settings& settings) {
    const Options options = options_of(settings);
    const WithoutGil released;
    const std::optional<CfVariable> variable =
        labels ? std::optional(variable_of(*labels, {width, height})) : std::nullopt;
    new (self) Grid(grid_for_products(products_named(planes), {width, height}, variable, options));
  };
  module.def("axis_role", [](const AxisLabels& axis) {
    return std::array{"", "x", "y"}.at(static_cast<std::size_t>(role_of(axis_of(axis))));
  });
  module.def("grid_mapping_name", [](const Items& attributes, const std::string& axis) {
    return grid_mapping_name(Attributes(attributes), axis);
  });
  module.def("attributes_in_file", attributes_in_file, nb::call_guard<WithoutGil>());
  module.def("void_rules", [](const Items& attributes, int integer_bits) {
    const VoidRules rules = void_rules_in(Attributes(attributes), integer_bits);
    return std::tuple(rules.marks, rules.lowest, rules.highest);
  });
  nb::class_<Grid>(module, "Grid")
      .def("__init__", make, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def_prop_ro("warnings", [](const Grid& grid) { return grid.state().warnings; })
      .def("units_of",
           [](const Grid& grid, const Names& products, const Settings& settings) {
             const Request request = array_request(products, options_of(settings));
             Names units;
             for (const ProductRequest& one : request.products)
               units.push_back(unit_of(*one.product, request.options.stencil, grid.state().dem));
             return units;
           })
      .def("reach",
           [](const Grid& grid, const Names& products, const Settings& settings) {
             Warnings suppressed;  // the grid has already recorded these warnings
             const Reach reach = array_request(products, options_of(settings))
                                     .resolved(grid.state().dem, suppressed)
                                     .reach();
             return std::pair(reach.columns, reach.rows);
           })
      .def("halo_of",
           [](const Grid& grid, const Four& area, std::pair<Index, Index> reach) {
             const auto [left, right, top, bottom] =
                 halo_of({area[0], area[1], area[2], area[3]}, {reach.first, reach.second},
                         extent_of(grid));
             return std::tuple(left, right, top, bottom);
           })
      .def("source_columns", [](const Grid& grid, Index reach) {
        const Extent extent = extent_of(grid);
        std::vector<SourceRect> rects = source_rects(whole(extent.size), {reach, 0}, extent);
        std::ranges::sort(rects, {}, [](const SourceRect& rect) { return rect.at.x; });
        std::vector<std::pair<Index, Index>> columns;
        columns.reserve(rects.size());
        for (const auto& [at, from] : rects) columns.emplace_back(from.x, from.right());
        return columns;
      });
}

void define_stats(nb::module_& module) {
  struct Stats {
    Options options;
    std::unique_ptr<ArrayJob> job;
  };
  const auto make = [](Stats* self, const Grid& grid, Index width, Index height,
                       const Settings& settings, bool in_parts) {
    Options options = options_of(settings);
    if (in_parts) options.execution = single_threaded_by_default(options.execution);
    const WithoutGil released;
    new (self) Stats{options,
                     std::make_unique<ArrayJob>(stats_request(options), grid, Size{width, height})};
  };
  const auto run = [](const Stats& stats, const AnyArray& heights, const MaskArray& mask,
                      const At& at, const nb::handle& callback) {
    const auto [view, placement] = view_of(heights, stats.options, at, mask);
    const Progress progress = relay(callback);
    const WithoutGil released;
    return heights.device_type() == nb::device::cpu::value
               ? stats.job->run(view, {}, placement, progress)
               : stats.job->count_on_device(view, placement, progress);
  };
  const auto finish = [](const Stats& stats, const std::vector<std::vector<Word>>& parts) {
    return answer_of(stats.job->finish(parts), stats.options.questions.area_unit);
  };
  nb::class_<Stats>(module, "Stats")
      .def("__init__", make)
      .def("run", run, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none())
      .def("finish", finish, nb::call_guard<WithoutGil>());
}

}  // namespace

void define_arrays(nb::module_& module) {
  const nb::arg arg;
  const auto or_none = nb::arg().none();
  define_grid(module);
  define_stats(module);
  const auto make = [](ArrayCall* self, const Names& products, const Grid& grid,
                       const Settings& settings, bool in_parts) {
    Options options = options_of(settings);
    if (in_parts) options.execution = single_threaded_by_default(options.execution);
    new (self) ArrayCall{array_request(products, options), grid};
  };
  nb::class_<ArrayCall>(module, "ArrayCall")
      .def("__init__", make)
      .def("on_host", on_host, arg, or_none, nb::arg().noconvert(), or_none)
      .def("on_stream", on_stream, arg, nb::arg().noconvert(), or_none, arg)
      .def("in_new_memory", in_new_memory, arg, or_none);
  module.def("may_stay_on_gpu", [](const Settings& settings, int gpu) {
    return may_stay_on_gpu(options_of(settings), names_a_gpu(settings), gpu);
  });
  module.def("planes_of", [](const Names& products, const Settings& settings) {
    Names names;
    for (const Product* plane : array_request(products, options_of(settings)).planes())
      names.emplace_back(plane->name);
    return names;
  });
  module.def("needs_distances", [](const Names& products, const Settings& settings) {
    const Request request = array_request(products, options_of(settings));
    return needs_distances(request.planes()) || is_over_a_distance(request.options.stencil);
  });
}

}  // namespace clino

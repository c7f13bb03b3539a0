// The engine as clino._native, which _native.pyi describes. The package around it does the rest.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <chrono>

#include "api/arrays/array_job.hpp"
#include "api/arrays/labelled.hpp"
#include "api/describe.hpp"
#include "api/options/option.hpp"
#include "api/over.hpp"
#include "api/tiles/folder_job.hpp"
#include "clino/clino.hpp"
#include "kernels/backends.hpp"
#include "kernels/catalogue.hpp"
#include "python/interpreter.hpp"

namespace clino {
namespace {

namespace nb = nanobind;

using Settings = std::vector<std::pair<std::string, std::string>>;
using AnyArray = nb::ndarray<nb::ro, nb::ndim<2>>;
using FloatArray = nb::ndarray<float, nb::ndim<2>, nb::c_contig>;
using Four = std::array<Index, 4>;
using At = std::optional<std::tuple<Index, Index, Four>>;

Options options_of(const Settings& settings) {
  Options options;
  for (const auto& [name, value] : settings) set_option(options, name, value);
  return options;
}

// Lets Python see Ctrl-C, and calls `callback` unless that is None. Each time takes the GIL.
Progress relay(const nb::handle& callback) {
  using Clock = std::chrono::steady_clock;
  return [callback, last = Clock::time_point(), told = 0.0](double fraction) mutable {
    if (must_leave()) return false;
    const bool just_ended = fraction == 1 && std::exchange(told, fraction) < 1;
    if (!just_ended && Clock::now() - last < std::chrono::milliseconds(20)) return true;
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    const bool go_on = callback.is_none() || !callback(fraction).is(nb::handle(Py_False));
    last = Clock::now();
    return go_on;
  };
}

// An array that has its halo round it, as the view and the placement that the engine takes.
std::pair<HeightView, std::optional<Placement>> view_of(const AnyArray& array,
                                                        const Options& options, const At& at) {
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
  view.height = static_cast<Index>(array.shape(0));
  view.width = static_cast<Index>(array.shape(1));
  view.row_stride = array.stride(0);
  view.column_stride = array.stride(1);
  view.nodata = options.input.nodata;
  if (!at) return {view, std::nullopt};

  const auto [x, y, sides] = *at;
  const auto [left, right, top, bottom] = sides;
  view.data = static_cast<const std::byte*>(view.data) +
              (left * view.column_stride + top * view.row_stride) * view.cell_bytes;
  view.width -= left + right;
  view.height -= top + bottom;
  return {view, Placement{x, y, {left, right, top, bottom}}};
}

ResultView results_in(const FloatArray& out, const HeightView& heights) {
  if (Size(out.shape(1), out.shape(0)) != Size(heights.width, heights.height)) {
    throw UsageError("The results' shape is not the heights'.");
  }
  return {out.data()};
}

std::string on_host(const std::string& product, const AnyArray& heights, const FloatArray& out,
                    const Grid& grid, const At& at, const Settings& settings) {
  Options options = options_of(settings);
  options.progress = relay(Py_None);
  const auto [view, placement] = view_of(heights, options, at);
  if (placement) options.execution = as_one_task(options.execution);
  const WithoutGil released;
  return to_json(run_array_job(array_request(product_named(product), options), view,
                               results_in(out, view), grid, placement));
}

void on_stream(const std::string& product, const AnyArray& heights, const FloatArray& out,
               const Grid& grid, const At& at, const Settings& settings, std::uintptr_t stream) {
  const Options options = options_of(settings);
  const auto [view, placement] = view_of(heights, options, at);
  const WithoutGil released;
  queue_array_job(array_request(product_named(product), options), view, results_in(out, view), grid,
                  placement, std::bit_cast<CUstream_st*>(stream));
}

nb::ndarray<float, nb::ndim<2>> in_new_memory(const std::string& product, const AnyArray& heights,
                                              const Grid& grid, const At& at,
                                              const Settings& settings) {
  const Options options = options_of(settings);
  const auto placed = view_of(heights, options, at);
  const HeightView& view = placed.first;
  using Memory = std::shared_ptr<float>;
  Memory memory;
  {
    const WithoutGil released;
    memory = fill_on_gpu(heights.device_id(), view.width * view.height, [&](float* out) {
      queue_array_job(array_request(product_named(product), options), view, {out}, grid,
                      placed.second, nullptr);
    });
  }
  const nb::capsule owner(new Memory(memory),
                          [](void* held) noexcept { delete static_cast<Memory*>(held); });
  return {memory.get(),
          {static_cast<std::size_t>(view.height), static_cast<std::size_t>(view.width)},
          owner,
          {},
          nb::dtype<float>(),
          nb::device::cuda::value,
          heights.device_id()};
}

std::string on_files(const std::string& product, const std::vector<std::string>& inputs,
                     const std::optional<std::string>& output, const Settings& settings,
                     const nb::handle& progress) {
  Options options = options_of(settings);
  options.progress = relay(progress);
  const WithoutGil released;
  return to_json(output ? derive_file(product, inputs, *output, options) : stats(inputs, options));
}

template <class Kind>
bool raise_if(const Error& error, const char* name) {
  if constexpr (!std::is_same_v<Kind, Error>) {
    if (dynamic_cast<const Kind*>(&error) == nullptr) return false;
  }
  const nb::module_ errors = nb::module_::import_("clino._errors");
  const nb::bytes text(error.what());  // a path need not be UTF-8
  const nb::object raised = errors.attr("from_engine")(errors.attr(name), text);
  if constexpr (std::is_same_v<Kind, TilesError>) {
    raised.attr("take_report")(to_json(static_cast<const Kind&>(error).report()));
  }
  PyErr_SetObject(raised.type().ptr(), raised.ptr());
  return true;
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    static_cast<void>(
        raise_if<TilesError>(error, "TilesError") || raise_if<UsageError>(error, "UsageError") ||
        raise_if<InputError>(error, "InputError") || raise_if<OutputError>(error, "OutputError") ||
        raise_if<DeviceError>(error, "DeviceError") || raise_if<Cancelled>(error, "Cancelled") ||
        raise_if<Error>(error, "Error"));
  }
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
  const auto make = [](Grid* self, Index width, Index height, const std::string& product,
                       const std::optional<Labels>& labels, const Settings& settings) {
    const Options options = options_of(settings);
    const WithoutGil released;
    const std::optional<CfVariable> variable =
        labels ? std::optional(variable_of(*labels, {width, height})) : std::nullopt;
    new (self) Grid(grid_for_product(product_named(product), {width, height}, variable, options));
  };
  module.def("axis_role", [](const AxisLabels& axis) {
    return std::array{"", "x", "y"}.at(static_cast<std::size_t>(role_of(axis_of(axis))));
  });
  module.def("grid_mapping_name",
             [](const Items& attributes) { return grid_mapping_name(Attributes(attributes)); });
  module.def("attributes_in_file", attributes_in_file, nb::call_guard<WithoutGil>());
  module.def("void_rules", [](const Items& attributes, bool whole_numbers) {
    const VoidRules rules = void_rules_in(Attributes(attributes), whole_numbers);
    return std::tuple(rules.marks, rules.lowest, rules.highest);
  });
  nb::class_<Grid>(module, "Grid")
      .def("__init__", make, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def_prop_ro("warnings", [](const Grid& grid) { return grid.state().warnings; })
      .def("unit_of",
           [](const Grid& grid, const std::string& product, const Settings& settings) {
             const Request request = array_request(product_named(product), options_of(settings));
             return unit_of(*request.main().product, request.options.stencil, grid.state().dem);
           })
      .def("reach",
           [](const Grid& grid, const std::string& product, const Settings& settings) {
             Warnings unheard;  // the grid has them already
             const Reach reach = array_request(product_named(product), options_of(settings))
                                     .settled(grid.state().dem, unheard)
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

void define_options(nb::module_& module) {
  module.def("options", [] {
    constexpr std::array scopes{"grid", "arrays", "files", "rasters"};
    nb::list all;
    for (const Option& option : option_table()) {
      const OptionDescription about = description_of(option);
      all.append(nb::make_tuple(about.name, about.value, about.help, about.default_value,
                                about.repeats, about.commands,
                                scopes.at(static_cast<std::size_t>(option.scope))));
    }
    return all;
  });
  module.def("needs_distances", [](const std::string& product, const Settings& settings) {
    return product_named(product).needs != Needs::heights ||
           is_over_a_distance(options_of(settings).stencil);
  });
}

Request request_for(const std::string& product, const std::string& folder,
                    const Settings& settings) {
  Options options = options_of(settings);
  options.progress = relay(Py_None);
  return raster_request(product_named(product), folder, options);
}

nb::bytes as_python(const std::string& bytes) {
  return nb::bytes(bytes.data(), bytes.size());
}

void define_tiles(nb::module_& module) {
  // A job that Python runs a step at a time.
  struct Held {
    explicit Held(Request asked) : request(std::move(asked)) {}

    Request request;
    JobSession session{request.options};
    Warnings warnings;
    std::optional<FolderJob> job;
  };
  struct Owner {
    std::unique_ptr<Held> held;

    [[nodiscard]] FolderJob& job() const { return held->job.value(); }
  };
  const auto make = [](Owner* self, const std::string& product,
                       const std::vector<std::string>& inputs, const std::string& folder,
                       const Settings& settings, Index window) {
    const WithoutGil released;
    auto held = std::make_unique<Held>(request_for(product, folder, settings));
    held->session.run([&] {
      held->job.emplace(survey_for_folders(inputs, held->request, held->warnings), held->request,
                        held->warnings, window);
    });
    new (self) Owner{std::move(held)};
  };
  const auto finish = [](const Owner& owner) {
    return to_json(owner.held->session.report_of([&] { return owner.job().finish(); }));
  };
  const auto batches = [](const Owner& owner, Index fewest) {
    nb::list all;
    for (const Batch& batch : owner.job().batches(fewest)) all.append(as_python(to_bytes(batch)));
    return all;
  };
  const nb::call_guard<WithoutGil> without_gil;
  nb::class_<Owner>(module, "FolderJob")
      .def("__init__", make)
      .def(
          "run",
          [](const Owner& owner) {
            owner.held->session.run([&] { owner.job().run(this_machine()); });
          },
          without_gil)
      .def("batches", batches)
      .def("add",
           [](const Owner& owner, const nb::bytes& result) {
             owner.job().add(batch_result_from({result.c_str(), result.size()}));
           })
      .def("finish", finish, without_gil)
      .def("close", [](const Owner& owner) { owner.held->job.reset(); });

  const auto run = [](const std::string& product, const std::string& folder,
                      const Settings& settings, const nb::bytes& bytes,
                      const std::function<int()>& rank) {
    Batch batch = batch_from({bytes.c_str(), bytes.size()});
    BatchResult result;
    {
      const WithoutGil released;
      result = run_batch(std::move(batch), request_for(product, folder, settings), rank);
    }
    return as_python(to_bytes(result));
  };
  module.def("run_batch", run, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace
}  // namespace clino

NB_MODULE(_native, module) {
  using namespace clino;
  const nb::arg arg;
  const auto or_none = nb::arg().none();
  nb::set_leak_warnings(false);  // the package caches grids until the interpreter ends
  nb::register_exception_translator(translate);
  module.def("stop_other_threads", stop_other_threads);
  module.def("forget_other_threads", forget_other_threads);
  define_grid(module);
  define_options(module);
  define_tiles(module);
  module.def("on_host", on_host, arg, arg, nb::arg().noconvert(), arg, or_none, arg);
  module.def("on_stream", on_stream, arg, arg, nb::arg().noconvert(), arg, or_none, arg, arg);
  module.def("in_new_memory", in_new_memory, arg, arg, arg, or_none, arg);
  module.def("on_files", on_files, arg, arg, or_none, arg, or_none);
  module.def("version", [] { return std::string(version()); });
  module.def("gpu_count", [] { return devices().gpus.size(); });
  module.def("products", [] {
    std::vector<std::tuple<std::string, std::string, std::vector<std::string>>> all;
    for (const ProductName& one : products()) all.emplace_back(one.name, one.summary, one.options);
    return all;
  });
}

// The binding of an open terrain, and of comparisons.

#include "clino/terrain.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>

#include "bindings/python/calls.hpp"
#include "clino/compare.hpp"
#include "jobs/arrays/views.hpp"

namespace clino {
namespace {

using Results = nb::ndarray<float, nb::ndim<2>, nb::device::cpu>;

// Returns all the terrain's warnings so far.
std::vector<std::string> read_window(const Terrain& terrain,
                                     const std::vector<std::string>& products,
                                     const std::array<std::int64_t, 4>& sides,
                                     const std::vector<Results>& out) {
  const Window window{sides[0], sides[1], sides[2], sides[3]};
  std::vector<ResultView> views;
  for (const Results& one : out) {
    if (Size(one.shape(1), one.shape(0)) != Size(window.width, window.height) ||
        (one.stride(1) != 1 && window.width > 1))
      throw UsageError("The results need whole rows, in the window's shape.");
    views.push_back({one.data(), window.height > 1 ? one.stride(0) : 0});
  }
  // Only a window that takes a while need let Python see Ctrl-C.
  const Progress progress = window.width * window.height > 1 << 20 ? relay(Py_None) : nullptr;
  const WithoutGil released;
  terrain.read(products, window, views, progress);
  return terrain.warnings();
}

}  // namespace

void define_terrain(nb::module_& module) {
  const auto open = [](Terrain* self, const std::vector<std::string>& inputs,
                       const Settings& settings) {
    Options options = options_of(settings);
    options.progress = relay(Py_None);
    const WithoutGil released;
    new (self) Terrain(inputs, options);
  };
  const auto window_of = [](const Terrain& terrain, const Settings& settings) {
    const InputOptions asked = options_of(settings).input;
    const Window window = terrain.window_of(asked.bbox.value(), asked.bbox_crs.value_or(""));
    return std::tuple(window.column, window.row, window.width, window.height);
  };
  const auto stats = [](const Terrain& terrain, const Settings& settings,
                        const nb::handle& callback) {
    const Questions questions = questions_with(terrain.options(), settings);
    const Progress progress = relay(callback);
    const WithoutGil released;
    return answer_of(terrain.stats(questions, progress), questions.area_unit);
  };
  nb::class_<Terrain>(module, "Terrain")
      .def("__init__", open)
      .def_prop_ro("width", &Terrain::width)
      .def_prop_ro("height", &Terrain::height)
      .def_prop_ro("transform", &Terrain::transform)
      .def_prop_ro("crs", &Terrain::crs)
      .def("warnings", &Terrain::warnings)
      .def("window_of", window_of)
      .def("require_within",
           [](const Terrain& terrain, const std::array<std::int64_t, 4>& sides) {
             require_within({sides[0], sides[1], sides[2], sides[3]},
                            {terrain.width(), terrain.height()});
           })
      .def("read", read_window, nb::arg(), nb::arg(), nb::arg().noconvert())
      .def("stats", stats, nb::arg(), nb::arg().none());

  module.def("compare", [](const std::string& a, const std::string& b, double tolerance,
                           const Settings& settings) {
    const ExecutionOptions execution = options_of(settings).execution;
    const Progress progress = relay(Py_None);
    const WithoutGil released;
    const Comparison found = compare(a, b, tolerance, execution, progress);
    return std::pair(to_json(found), to_text(found));
  });
}

}  // namespace clino

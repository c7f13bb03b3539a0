#pragma once

// Helpers shared by the source files of the Python binding.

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

#include "bindings/python/interpreter.hpp"
#include "jobs/summary_files.hpp"

namespace clino {

namespace nb = nanobind;

inline Options options_of(const Settings& settings) {
  return with_settings({}, settings);
}

// Whether the user chose a particular GPU, as "cuda:0" does. Plain "cuda" leaves the choice open.
inline bool names_a_gpu(const Settings& settings) {
  return std::ranges::any_of(settings, [](const auto& one) {
    return one.first == "device" && one.second.starts_with("cuda:");
  });
}

// Returns a progress function that lets Python handle Ctrl-C, and calls `callback` unless it is
// None. Both need the GIL, so they happen at most every 20 ms, and once at the end.
inline Progress relay(const nb::handle& callback) {
  using Clock = std::chrono::steady_clock;
  return [callback, last = Clock::time_point(), told = 0.0](double fraction) mutable {
    if (python_is_exiting()) return false;
    const bool just_ended = fraction == 1 && std::exchange(told, fraction) < 1;
    if (!just_ended && Clock::now() - last < std::chrono::milliseconds(20)) return true;
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    const bool go_on = callback.is_none() || !callback(fraction).is(nb::handle(Py_False));
    last = Clock::now();
    return go_on;
  };
}

inline nb::bytes as_python(const std::string& bytes) {
  return nb::bytes(bytes.data(), bytes.size());
}

// The report as JSON, and the columns of its table of zones or lines. Each column is a name, a flag
// that is true if the values are counts, and the values.
using Answer =
    std::pair<std::string, std::vector<std::tuple<std::string, bool, std::vector<double>>>>;

inline Answer answer_of(const Report& report, const Table& table) {
  Answer answer{to_json(report), {}};
  for (const Column& column : table.columns) {
    std::vector<double> values(table.rows);
    for (Index row = 0; row < table.rows; ++row) values[row] = column.value(row);
    answer.second.emplace_back(column.name, column.is_count, std::move(values));
  }
  return answer;
}

inline Answer answer_of(const Report& report, AreaUnit unit) {
  return answer_of(report, table_of_zones(report.zones, report, unit));
}

void define_arrays(nb::module_& module);
void define_terrain(nb::module_& module);

}  // namespace clino

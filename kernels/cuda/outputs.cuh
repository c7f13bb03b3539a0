#pragma once

// Where a kernel puts its results.

#include "kernels/cuda/lanes.cuh"
#include "kernels/cuda/runtime.hpp"

namespace clino::cuda {

// A product and the destination of its results. If `Variant` is fixed at compile time (not -1), the
// code of the other variants is optimised away.
template <class Kind, int Variant = -1>
struct Output {
  Kind product;
  View<float> out;
  float nodata;

  // Computes and stores `Columns` results. The stores are streaming, so that results do not evict
  // heights from the cache. If `kept` is not null, it receives the results too, with NaN for
  // nodata.
  template <int Columns, class CellAt>
  CLINO_FORMULA void store(Index x, Index y, CellAt cell, float* kept = nullptr) const {
    Kind known = product;
    if constexpr (Variant >= 0) known.variant = Variant;
    const auto value = [&](int k) {
      if (kept != nullptr) kept[k] = result_of(known, cell(k), NAN);
      return result_of(known, cell(k), nodata);
    };
    if constexpr (Columns == 4) {
      __stcs(reinterpret_cast<float4*>(&out.at(x, y)),
             float4{value(0), value(1), value(2), value(3)});
    } else {
      __stcs(&out.at(x, y), value(0));
    }
  }

  CLINO_FORMULA void store_nodata(Index x, Index y) const { __stcs(&out.at(x, y), nodata); }
};

// A tuple of Outputs. An Output with a null destination is not wanted, and is skipped. The Outputs
// are members because nvcc lays out base classes differently for the host and the device.
template <class... Outputs>
struct OutputTuple {
  template <class Visit>
  CLINO_FORMULA void for_each(Visit /*visit*/) const {}
};

template <class First, class... Rest>
struct OutputTuple<First, Rest...> {
  First first;
  OutputTuple<Rest...> rest;

  template <class Visit>
  CLINO_FORMULA void for_each(Visit visit) const {
    if (first.out.data != nullptr) visit(first);
    rest.for_each(visit);
  }

  template <int Columns, class CellAt>
  CLINO_FORMULA void store(Index x, Index y, CellAt cell) const {
    Cell<float> cells[Columns];
#pragma unroll
    for (int k = 0; k < Columns; ++k) cells[k] = cell(k);
    for_each([&](const auto& output) {
      output.template store<Columns>(x, y, [&](int k) { return cells[k]; });
    });
  }

  CLINO_FORMULA void store_nodata(Index x, Index y) const {
    for_each([&](const auto& output) { output.store_nodata(x, y); });
  }
};

template <class Kind, int Variant = -1>
Output<Kind, Variant> output_for(const Task& task) {
  Output<Kind, Variant> output{Kind(task.stencil, task.step), {}, 0};
  for (const Plane& plane : task.planes) {
    if (plane.product->name == Kind::about.name) output = {output.product, plane.out, plane.nodata};
  }
  return output;
}

// Whether each row starts on a 16-byte boundary.
template <class T>
bool rows_are_aligned(const View<T>& view) {
  return view.stride * Index{sizeof(T)} % 16 == 0 &&
         reinterpret_cast<std::uintptr_t>(view.data) % 16 == 0;
}

// Returns a OutputTuple with an Output for each product in the list whose fit is `How`.
template <Fit How>
OutputTuple<> outputs_of_fit(const Task& /*task*/, ProductList<> /*left*/) {
  return {};
}

template <Fit How, class First, class... Rest>
auto outputs_of_fit(const Task& task, ProductList<First, Rest...> /*left*/) {
  const auto rest = outputs_of_fit<How>(task, ProductList<Rest...>());
  if constexpr (First::about.fit == How) {
    return [&]<class... Others>(const OutputTuple<Others...>& others) {
      return OutputTuple<Output<First>, Others...>{output_for<First>(task), others};
    }(rest);
  } else {
    return rest;
  }
}

}  // namespace clino::cuda

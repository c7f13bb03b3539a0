#include <vector>

#include "kernels/cpu/kernels.hpp"

namespace clino::cpu {

void fill_elevation(const Task& task) {
  for (const Plane& plane : task.planes) {
    if (!plane.product->is_elevation()) continue;
    std::visit(
        [&](const auto& heights) {
          for (Index y = 0; y < plane.out.height; ++y) {
            std::transform(
                heights.cells.row(y), heights.cells.row(y) + plane.out.width, plane.out.row(y),
                [step = task.step, from = heights.nodata, to = plane.nodata](auto height) {
                  return elevation_of(height, from, step, to);
                });
          }
        },
        task.heights);
  }
}

void apply_conditions(const Task& task) {
  if (task.conditions.empty()) return;
  const Size size = task.planes.front().out.size();
  std::vector<int> passes;
  for (Index y = 0; y < size.height; ++y) {
    passes.assign(size.width, 1);
    for (const Condition condition : task.conditions) {
      const Plane& plane = task.planes[condition.plane];
      std::transform(passes.begin(), passes.end(), plane.out.row(y), passes.begin(),
                     [condition, nodata = plane.nodata](int so_far, float value) {
                       return so_far & static_cast<int>(condition.holds(value, nodata));
                     });
    }
    for (const Plane& plane : task.planes) {
      if (!plane.is_conditional) continue;
      std::transform(passes.begin(), passes.end(), plane.out.row(y), plane.out.row(y),
                     [nodata = plane.nodata](int passed, float value) {
                       return passed != 0 ? value : nodata;
                     });
    }
  }
}

}  // namespace clino::cpu

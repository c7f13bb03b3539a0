// Uses what clino 0.3 added to the C++ API. Its second argument is an empty folder.

#include <clino/clino.hpp>
#include <clino/compare.hpp>
#include <clino/terrain.hpp>
#include <cmath>
#include <fstream>
#include <iostream>

namespace {

using namespace clino;

void expect(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

bool is_near(double found, double wanted) {
  return std::abs(found - wanted) < 1e-3;
}

void on_a_terrain(const std::string& plane) {
  const Terrain terrain(plane, {{Units::percent}});
  expect(terrain.width() == 4 && terrain.height() == 3 && terrain.crs().empty(), "the grid");
  const Window window = terrain.window_of({10, 10, 30, 20});
  expect(window.column == 1 && window.row == 1 && window.width == 2, "the window of a box");
  std::array<float, 2> cells{};
  terrain.read("slope", window, {cells.data()});
  expect(is_near(cells[1], 30) && terrain.describe("slope").unit == "percent", "a window's slope");
  expect(is_near(terrain.stats().statistics.mean, 30), "the terrain's statistics");
}

void on_files(const std::string& plane, const std::string& folder) {
  Options stack;
  stack.output.bands = {"elevation"};
  stack_file(plane, folder + "/stack.tif", stack);
  const Comparison same = compare(plane, folder + "/stack.tif", 0.001);
  expect(same.equal() && same.cells == 12, "a stack's elevation");

  Options trail{{Units::percent}};
  trail.grade = {.lines = folder + "/trail.gmt", .step_m = 10};
  std::ofstream(trail.grade.lines) << "# @VGMT1.0 @GLINESTRING\n# FEATURE_DATA\n>\n5 15\n35 15\n";
  const LineReport line = grade(plane, trail).lines.at(0);
  expect(is_near(line.climb_m, 9) && is_near(line.segments.at(2).grade, 30), "a line's grade");
}

}  // namespace

int main(int argc, char** argv) try {
  expect(argc == 3, "two arguments");
  const std::string folder = argv[2];
  const std::string plane = folder + "/plane.asc";  // it rises by 30% to the east
  std::ofstream(plane) << "ncols 4\nnrows 3\nxllcorner 0\nyllcorner 0\ncellsize 10\n"
                       << "0 3 6 9\n0 3 6 9\n0 3 6 9\n";
  on_a_terrain(plane);
  on_files(plane, folder);
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}

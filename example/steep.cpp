// steep DEM OUTPUT

#include <clino/arrays.hpp>
#include <clino/clino.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 3) throw clino::UsageError("Name a DEM and an output.");

  // From file to file.
  clino::Options options;
  options.questions.classes = {20};
  options.progress = [](double /*fraction*/) { return true; };  // false would cancel
  const clino::Report report = clino::slope_file(argv[1], argv[2], options);
  std::cout << report.classes[1].area_m2 / 1e6 << " km2 are steeper than 20 degrees\n";

  // From memory to memory, on cells of 5 m.
  const std::array<short, 9> heights{50, 45, 50, 30, 30, 30, 8, 10, 10};
  std::array<float, 9> slope{};
  clino::slope({heights.data(), 3, 3}, {slope.data()}, clino::Grid(5));
  std::cout << slope[4] << " degrees\n";
} catch (const clino::Error& error) {
  std::cerr << error.what() << "\n";
  return 1;
}

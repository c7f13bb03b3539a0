// Uses all of clino 0.1's C++ API, with structs filled by position as well as by name.
// Arguments: data/jacksboro.tif, and an empty folder.

#include <clino/arrays.hpp>
#include <clino/clino.hpp>
#include <clino/gdaldem.hpp>
#include <clino/names.hpp>
#include <cmath>
#include <iostream>

namespace {

using namespace clino;

void expect(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

template <class Exception, class Call>
void expect_thrown(Call call, const char* what) {
  try {
    call();
  } catch (const Exception&) {
    return;
  }
  expect(false, what);
}

void on_arrays() {
  const std::array<short, 9> heights{50, 45, 50, 30, 30, 30, 8, 10, 10};
  std::array<float, 9> out{};
  HeightView view(heights.data(), 3, 3, 3);
  view.nodata = -1;
  const Report report =
      slope(view, ResultView{out.data(), 3}, Grid(5), {{.edges = Edges::reflect}});
  expect(std::abs(out[4] - 75.25762) < 1e-4 && out[0] == 0, "Esri's example, with reflected edges");
  expect(report.statistics.count == 0 && report.unit == "degrees", "an array's report");

  const Grid in_feet(
      GridDescription{3, 3, {{0, 5, 0, 0, 0, -5}}, "EPSG:32632", "ft", 1, {}, North::grid});
  const ArrayOptions options{{Units::percent}, {Device::cpu, 0, 1, {}}, true, {}};
  expect(derive("slope", view, {out.data()}, in_feet, options).check->passed(), "the check");
  expect(std::abs(out[4] - 380.033 * 0.3048) < 0.01, "heights in feet");
  expect_thrown<Error>([&] { slope_on_device(view, {out.data()}, Grid(5, 5), nullptr); },
                       "shorts on a GPU");
  expect_thrown<UsageError>(
      [&] { derive_on_device("none", view, {}, Grid(1), nullptr, Stencil()); }, "no such product");
}

void on_files(const std::string& dem, const std::string& folder) {
  Options options{
      Stencil{Units::degrees, Method::horn, Edges::extrapolate, Voids::estimate, North::grid,
              CurvatureKind::total, Light{315, 45, 1, false}},
      InputOptions{Distance::automatic, 1, -32768, "EPSG:4326", std::nullopt, "m", 1, std::nullopt},
      OutputOptions{"GTiff",
                    {"COMPRESS=DEFLATE"},
                    0.01,
                    true,
                    false,
                    {Also{"tri", folder + "/tri.tif"}},
                    folder + "/map.png"},
      ExecutionOptions{Device::automatic, 0, 2, std::int64_t{1} << 30},
      Questions{{20}, "", "", folder + "/report.csv"},
      true,
      [](double fraction) { return fraction <= 1; }};
  const Report report = slope_file(std::filesystem::path(dem), folder + "/classes.tif", options);
  expect(report.width == 403 && report.height == 344 && report.distance == Distance::ground,
         "the grid");
  expect(report.classes.at(1).from == 20 && std::isinf(report.classes.at(1).to), "classes");
  expect(report.classes[0].cells + report.classes[1].cells == report.statistics.count,
         "their cells");
  expect(report.check->max_difference <= CheckResult::tolerance && !report.tiles, "the rest");
  expect(to_json(report).find("\"area_m2\"") != std::string::npos, "JSON");

  const Report found = stats(dem.c_str());
  expect(found.distribution->percentiles.contains(50) && found.zones.empty(), "stats");
  expect(derive_file("tpi", std::vector{dem}, folder + "/tiles/").tiles->written == 1, "a folder");
  expect(gdaldem({"slope", dem, folder + "/gdaldem.tif", "-p"}).product == "slope", "gdaldem");

  expect_thrown<OutputError>([&] { slope_file(dem, folder + "/classes.tif"); }, "an existing file");
  expect_thrown<InputError>([&] { stats(folder + "/none.tif"); }, "a missing file");
  expect_thrown<Cancelled>(
      [&] { slope_file(dem, folder + "/no.tif", {.progress = [](double) { return false; }}); },
      "cancelling");
}

void on_names() {
  Options options;
  set_option(options, "units", "percent");
  set_option(options, "classes", "avalanche");
  set_option(options, "cell-size", "2,3");
  set_option(options, "rgb", "mapbox");
  expect(options.questions.classes.back() == 100 && options.input.cell_size->y == 3, "set_option");
  expect(options.input.rgb == Rgb::mapbox && name_of(Method::horn) == "horn", "names");
  expect(choices<Voids>().starts_with("estimate|propagate"), "choices");
  expect(products().at(0).name == "slope" && products().at(0).options.at(0) == "units", "products");
  const Devices found = devices();
  expect(found.cpu_threads > 0 && found.gpus.empty() != found.why_no_gpu.empty(), "devices");
  expect(!version().empty() && Input::dataset(nullptr).paths().empty(), "the rest");
  static_assert(std::is_base_of_v<InputError, TilesError> && std::is_base_of_v<Error, DeviceError>);
}

}  // namespace

int main(int argc, char** argv) try {
  expect(argc == 3, "two arguments");
  on_arrays();
  on_files(argv[1], argv[2]);
  on_names();
} catch (const std::exception& error) {
  std::cerr << "Broken: " << error.what() << "\n";
  return 1;
}

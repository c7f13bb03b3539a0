// Stacks, polygons and grades from C++ and on each device. tests/python has their values.

#include "clino/compare.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"

namespace clino::testing {
namespace {

using GpuDeliverables = OnGpu;

Options compressed_on(Device device) {
  return {.output = {.creation_options = {"COMPRESS=DEFLATE"}}, .execution = {.device = device}};
}

TEST_F(GpuDeliverables, AStackOfManyBandsUnderAConditionHasTheCpusCells) {
  const Folder folder;
  const std::string dem = source_dir() / "data/jacksboro.tif";
  for (const Device device : {Device::cpu, Device::cuda}) {
    Options options = compressed_on(device);
    options.output.format = "COG";
    options.output.bands = {"elevation", "aspect",           "hillshade",
                            "landforms", "sky-view@20cells", "shadow@2km"};
    for (const char* product : {"slope", "northness", "tpi", "curvature:plan"}) {
      for (const char* over : {"", "@5x5", "@9x9"})
        options.output.bands.push_back(product + std::string(over));
    }
    options.questions.where = {"slope>5", "eastness<0.1"};
    EXPECT_EQ(stack_file(dem, folder / std::string(name_of(device)), options).device, device);
  }
  const Comparison found = compare(folder / "cpu", folder / "cuda");
  EXPECT_TRUE(found.equal()) << to_text(found);
}

TEST_F(GpuDeliverables, CompassClassesTheirPolygonsAndAPreviewAreTheCpus) {
  const Folder folder;
  for (const Device device : {Device::cpu, Device::cuda}) {
    const std::string name = folder / std::string(name_of(device));
    Options options = compressed_on(device);
    options.output.preview = name + ".png";
    options.questions = {.classes = {compass_classes.begin(), compass_classes.end()},
                         .where = {"slope>5"},
                         .polygons = name + ".geojsonl"};
    derive_file("aspect", (source_dir() / "data/jacksboro.tif").string(), name + ".tif", options);
  }
  EXPECT_TRUE(compare(folder / "cpu.tif", folder / "cuda.tif").equal());
  EXPECT_TRUE(read_bytes(folder / "cpu.geojsonl") == read_bytes(folder / "cuda.geojsonl"));
  EXPECT_TRUE(read_bytes(folder / "cpu.png") == read_bytes(folder / "cuda.png"));
}

TEST(Grade, EachSegmentOfALineUpAConeHasTheConesSlope) {
  const Folder folder;
  const Raster<double> cone = tabulate<double>(
      {101, 101}, [](Index x, Index y) { return 500 - 2.5 * std::hypot(x - 50, y - 50); });
  write_dem(folder / "dem.tif", cone, {.crs = "", .transform = {{0, 10, 0, 1010, 0, -10}}});
  Options options{.stencil = {.units = Units::percent}};
  options.grade = {.lines = R"({"type": "LineString", "coordinates": [[5, 505], [405, 505]]})",
                   .step_m = 50};
  const LineReport line = grade(folder / "dem.tif", options).lines.at(0);
  EXPECT_NEAR(line.climb_m, 100, 1e-4);
  ASSERT_EQ(line.segments.size(), 8U);
  for (const Segment& segment : line.segments) {
    EXPECT_NEAR(segment.grade, 25, 1e-4);
    EXPECT_NEAR(segment.elevation, 375 + segment.station_m / 4, 1e-4);
    EXPECT_NEAR(segment.cross_slope, 0, 1e-4);
  }
}

}  // namespace
}  // namespace clino::testing

#include <cmath>
#include <numbers>

#include "core/text.hpp"
#include "geo/crs.hpp"
#include "geo/distance/surface.hpp"
#include "tests/support/compute.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"

namespace clino::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

using Distances = OnEachDevice;
CLINO_ON_EACH_DEVICE(Distances);

// Heights that rise evenly along one direction in space. Their gradient on an ellipsoid is that
// direction's part in the tangent plane: a truth that needs no derivative of any projection.
struct TiltedWorld {
  Raster<double> heights;
  Raster<double> slope;
};

TiltedWorld tilted_world(const std::string& crs_text, const GeoTransform& transform, Size size) {
  const Crs crs = parse_crs(crs_text);
  const double a = OSRGetSemiMajor(crs.get(), nullptr);
  const double b = OSRGetSemiMinor(crs.get(), nullptr);
  const bool rotated = OSRIsDerivedGeographic(crs.get()) != 0;
  const Crs lon_lat =
      rotated ? parse_crs("+proj=longlat +ellps=WGS84") : Crs(OSRCloneGeogCS(crs.get()));
  OSRSetAxisMappingStrategy(lon_lat.get(), OAMS_TRADITIONAL_GIS_ORDER);
  const double unit = OSRGetAngularUnits(lon_lat.get(), nullptr);
  OGRCoordinateTransformationH inverse = OCTNewCoordinateTransformation(crs.get(), lon_lat.get());
  const GdalLog suppressed;
  TiltedWorld world{Raster<double>(size, NAN), Raster<double>(size, NAN)};
  for (Index y = 0; y < size.height; ++y) {
    for (Index x = 0; x < size.width; ++x) {
      auto [lon, lat] =
          map_point(transform, static_cast<double>(x) + 0.5, static_cast<double>(y) + 0.5);
      if (OCTTransform(inverse, 1, &lon, &lat, nullptr) == 0 || !std::isfinite(lon)) continue;
      const std::array up{std::cos(lat * unit) * std::cos(lon * unit),
                          std::cos(lat * unit) * std::sin(lon * unit), std::sin(lat * unit)};
      const double n = a * a / std::hypot(a * std::cos(lat * unit), b * up[2]);
      const std::array tilt{0.48, 0.6, 0.64};  // of length 1
      world.heights.at(x, y) =
          n * (tilt[0] * up[0] + tilt[1] * up[1] + tilt[2] * up[2] * b * b / (a * a));
      const double along_up = tilt[0] * up[0] + tilt[1] * up[1] + tilt[2] * up[2];
      world.slope.at(x, y) = degrees_of(std::sqrt(1 - along_up * along_up));
    }
  }
  OCTDestroyCoordinateTransformation(inverse);
  return world;
}

struct Place {
  const char* crs;
  GeoTransform transform;
  Size size{300, 280};
};

TEST_P(Distances, GroundIsRightInEveryKindOfCrs) {
  const Folder folder;
  for (const Place& place : std::vector<Place>{
           {"EPSG:4326", {10, 0.001, 0, 89.9, 0, -0.001}},
           {"EPSG:4326", {179.9, 0.001, 0, -40, 0, 0.002}},        // south-up, past 180
           {"EPSG:4326", {10, 0.008, 0.006, 70, 0.006, -0.008}},   // rotated
           {"EPSG:4807", {1, 0.001, 0, 52, 0, -0.001}},            // in grads
           {"EPSG:3857", {20.03e6, 100, 0, 15e6, 0, -100}},        // across the antimeridian
           {"EPSG:3413", {-150.5e3, 1000, 0, 140.5e3, 0, -1000}},  // a cell on the pole
           {"EPSG:3031", {-3000, 16, 12, 100, 12, -16}},           // round the other, rotated
           {"EPSG:3035", {2.6e6, 5000, 0, 5.4e6, 0, -5000}},       // northing first
           {"EPSG:5070", {-2.3e6, 30, 0, 3.1e6, 0, -30}},
           {"EPSG:6933", {1e6, 500, 0, 7.2e6, 0, -500}},
           {"EPSG:32632", {2.5e6, 100, 0, 5e6, 0, -100}},  // far out of its zone
           {"EPSG:2927", {9e6, 60, 0, 9e6, 0, -60}},       // in feet
           {"EPSG:2046", {1e6, 50, 0, 3e6, 0, 50}},        // westing and southing
           {"ESRI:54008", {8e6, 463, 0, 7e6, 0, -463}},    // strongly sheared
           {"ESRI:54009", {9e6, 1000, 0, 6e6, 0, -1000}},
           {"EPSG:8857", {9e6, 4000, 0, 6e6, 0, -4000}},  // Equal Earth

           {"+proj=eqc +lat_ts=0 +R=3396190", {1e6, 200, 0, 4e6, 0, -200}},  // Mars
           {"+proj=longlat +a=3396190 +b=3376200", {137, 0.01, 0, 60, 0, -0.01}},
           {"+proj=stere +lat_0=-90 +R=1737400", {-4e5, 3000, 0, 4e5, 0, -3000}},  // the Moon
           {"+proj=ob_tran +o_proj=longlat +o_lat_p=39.25 +lon_0=18 +ellps=WGS84",
            {-20, 0.05, 0, 20, 0, -0.05}},
       }) {
    SCOPED_TRACE(fmt::format("{} from {}", place.crs, place.transform[0]));
    const TiltedWorld world = tilted_world(place.crs, place.transform, place.size);
    const std::string dem = write_dem(
        folder / "dem.tif", world.heights,
        {.type = GDT_Float64, .crs = place.crs, .transform = place.transform, .unit = "m"});
    const Slope slope = slope_of(dem, on_device());
    EXPECT_EQ(slope.report.distance, Distance::ground);
    EXPECT_TRUE(
        all_near(slope.cells, [&](Index x, Index y) { return world.slope.at(x, y); }, 0.003, 1));
  }
}

TEST_P(Distances, AWorldRasterWrapsEastToWest) {
  const Folder folder;
  constexpr double half_world = 20037508.342789244;
  for (const Place& place : std::vector<Place>{
           {"EPSG:4326", {-180, 0.25, 0, 90, 0, -0.25}, {1440, 720}},
           {"EPSG:4326", {-0.125, 0.25, 0, 90.125, 0, -0.25}, {1441, 721}},  // both ends repeated
           {"EPSG:3857",
            {-half_world, half_world / 512, 0, half_world, 0, -half_world / 512},
            {1024, 1024}}}) {
    const TiltedWorld world = tilted_world(place.crs, place.transform, place.size);
    const std::string dem = write_dem(folder / "dem.tif", world.heights,
                                      {.type = GDT_Float64,
                                       .crs = place.crs,
                                       .transform = place.transform,
                                       .options = {"TILED=YES"}});
    const Raster<float> slope = slope_of(dem, on_device()).cells;
    const auto expected = [&](Index x,
                              Index y) {  // the first and last rows are reflected, and finite
      return y == 0 || y == place.size.height - 1 ? std::fmin(slope.at(x, y), 90)
                                                  : world.slope.at(x, y);
    };
    EXPECT_TRUE(all_near(slope, expected, 0.01)) << place.crs << ", " << place.size.width;
  }
}

// How far a point is inside a world map's outline: above 0 inside, below 0 outside.
using Outline = double (*)(double x, double y);

TEST_P(Distances, CellsOffTheMapAreNodataAndTheLatticeHoldsUpToItsRim) {
  const Folder folder;
  const std::vector<std::pair<Place, Outline>> maps{
      {{"+proj=sinu +R=1e6", {-3.2e6, 16e3, 0, 1.6e6, 0, -16e3}, {400, 200}},
       [](double x, double y) { return std::numbers::pi * std::cos(y) - std::abs(x); }},
      {{"+proj=moll +R=1e6", {-3e6, 15e3, 0, 1.5e6, 0, -15e3}, {400, 200}},
       [](double x, double y) { return 1 - x * x / 8 - y * y / 2; }},
      {{"+proj=ortho +lat_0=40 +R=1e6", {0.55e6, 1e3, 0, 0.85e6, 0, -1e3}, {300, 300}},
       [](double x, double y) { return 1 - x * x - y * y; }}};
  for (const auto& [place, outline] : maps) {
    SCOPED_TRACE(place.crs);
    // An even ramp over the cells, so that the result shows the metric itself.
    const double step = place.transform[1] / 2;
    const auto ramp =
        tabulate<double>(place.size, [=](double x, double y) { return step * (x + 2 * y); });
    const std::string dem =
        write_dem(folder / "dem.tif", ramp,
                  {.type = GDT_Float64, .crs = place.crs, .transform = place.transform});
    const Raster<float> slope =
        slope_of(dem, on_device({.stencil = {.edges = Edges::extrapolate}})).cells;
    const GdalLog suppressed;
    const auto surface = Surface::under(parse_crs(place.crs).get());
    const auto expected = [&, &at = place, inside = outline](Index x, Index y) -> double {
      const MapPoint point =
          map_point(at.transform, static_cast<double>(x) + 0.5, static_cast<double>(y) + 0.5);
      if (inside(point.x / 1e6, point.y / 1e6) < 0) return NAN;
      const Matrix m = gradient_matrix(
          surface->jacobian(point).value_or(Matrix{}) * steps_of(at.transform), step);
      return degrees_of(std::hypot(m.a + 2 * m.b, m.c + 2 * m.d));
    };
    EXPECT_TRUE(all_near(slope, expected, 0.003));
  }
}

TEST_P(Distances, TheLatticeDoesNotDependOnTheWindows) {
  const Folder folder;
  const std::string dem =
      write_dem(folder / "dem.tif", rough_ground({1300, 400}),
                {.crs = "ESRI:54009", .transform = GeoTransform{5e6, 5000, 0, 9.1e6, 0, -5000}});
  const Raster<float> expected =
      slope_of(dem, {.execution = {.device = Device::cpu, .threads = 1}}).cells;
  const Options small_tiles{.output = {.creation_options = {"BLOCKXSIZE=48", "BLOCKYSIZE=112"}},
                            .execution = {.threads = 4}};
  EXPECT_TRUE(same_bits(slope_of(dem, on_device(small_tiles)).cells, expected));
}

TEST(Distance, AutoKeepsToTheMapUntilItsScaleIsHalfAPercentOff) {
  const Folder folder;
  const auto chosen = [&](double west, double cell, Distance distance = Distance::automatic) {
    const DemFile file{.transform = GeoTransform{west, cell, 0, 5e6, 0, -cell}};
    return slope_of(write_dem(folder / "dem.tif", hillside(), file),
                    {.input = {.distance = distance}})
        .report.distance;
  };
  // UTM's scale is 0.9996 (1 + d^2 / 2R^2), which reaches 1.005 at 663 km from the meridian.
  EXPECT_EQ(chosen(500e3 + 650e3, 10), Distance::map);
  EXPECT_EQ(chosen(500e3 + 675e3, 10), Distance::ground);
  EXPECT_EQ(chosen(500e3, 60e3), Distance::ground);  // only the far side is off
  EXPECT_EQ(chosen(500e3 + 675e3, 10, Distance::map), Distance::map);
}

TEST(Distance, TheUsersCrsAndCellSizeWin) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", hillside(), {.crs = "EPSG:4326"});
  EXPECT_THAT(refusal_of(dem), HasSubstr("--crs"));  // metres labelled as degrees
  EXPECT_TRUE(all_near(slope_of(dem, {.input = {.crs = "EPSG:32632"}}).cells, 30, 1e-3, 1));
  EXPECT_TRUE(all_near(slope_of(dem, {.input = {.cell_size = CellSize{6, 8}}}).cells,
                       degrees_of(std::sqrt(2) * tangent_of(30)), 1e-3, 1));
  EXPECT_THAT(refusal_of(dem, {.input = {.crs = "EPSG:999999"}}), HasSubstr("--crs"));
}

TEST(Distance, WhatCannotBeMeasuredIsRefused) {
  const Folder folder;
  const auto dem = [&](const DemFile& file) {
    return write_dem(folder / "dem.tif", hillside(), file);
  };
  const Options ground{.input = {.distance = Distance::ground}};
  EXPECT_THAT(refusal_of(dem({.crs = ""}), ground), HasSubstr("--crs"));
  EXPECT_THAT(refusal_of(dem({.crs = R"(LOCAL_CS["site",UNIT["metre",1]])"}), ground),
              HasSubstr("--crs"));
  EXPECT_TRUE(all_near(slope_of(folder / "dem.tif").cells, 30, 1e-3, 1));
  EXPECT_THAT(refusal_of(dem({.transform = GeoTransform{0, 10, 10, 0, 5, 5}})),
              HasSubstr("--cell-size"));
  EXPECT_THAT(
      refusal_of(source_dir() / "data/jacksboro.tif", {.input = {.distance = Distance::map}}),
      HasSubstr("--cell-size"));
  const DemFile off_the_map{.crs = "+proj=ortho +R=1e6"};
  EXPECT_THAT(slope_of(dem(off_the_map)).report.warnings,
              ElementsAre(HasSubstr("outside its projection's domain")));
}

}  // namespace
}  // namespace clino::testing

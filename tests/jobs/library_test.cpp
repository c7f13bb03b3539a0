// The public API, as a program would call it.

#include <future>

#include "clino/arrays.hpp"
#include "core/text.hpp"
#include "jobs/arrays/array_job.hpp"
#include "kernels/catalogue.hpp"
#include "tests/support/compute.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"
#include "tests/support/tiles.hpp"

#ifdef CLINO_HAS_CUDA
#include <thread>

#include "kernels/cuda/runtime.hpp"
#endif

namespace clino::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

using Arrays = OnEachDevice;
CLINO_ON_EACH_DEVICE(Arrays);

template <class T>
Raster<T> as_type(const Raster<double>& heights) {
  return tabulate<T>(heights.size, [&](Index x, Index y) { return heights.at(x, y); });
}

Raster<float> slope_in(const HeightView& heights, const Grid& grid, Device device = Device::cpu) {
  Raster<float> out({heights.width, heights.height}, -1);
  const Report report =
      slope(heights, {out.cells.data()}, grid, {.execution = {device}, .check = true});
  EXPECT_TRUE(report.check.value().passed());
  EXPECT_EQ(report.device, device);
  return out;
}

TEST_P(Arrays, OfAnyTypeAndStridesGiveTheFilesBits) {
  const Folder folder;
  const auto heights =
      tabulate<double>({4200, 130}, [](Index x, Index y) { return (x * x / 50 + 3 * y) % 101; });
  const Raster<float> expected =
      slope_of(write_dem(folder / "dem.tif", heights, {.nodata = 77})).cells;
  const auto as = [&]<class T>(T raised_by) {
    // Every other cell, from the far end.
    std::vector<T> scattered(2 * heights.cells.size());
    Raster<T> dense = as_type<T>(heights);
    for (std::size_t k = 0; k < dense.cells.size(); ++k) {
      scattered[scattered.size() - 1 - 2 * k] = dense.cells[k] +=
          dense.cells[k] == 77 ? 0 : raised_by;
    }
    HeightView view(dense.cells.data(), 4200, 130);
    view.nodata = 77;
    EXPECT_TRUE(same_bits(slope_in(view, Grid(10), GetParam()), expected)) << sizeof(T);
    view.data = &scattered.back();
    view.column_stride = -2;
    view.row_stride = -8400;
    EXPECT_TRUE(same_bits(slope_in(view, Grid(10), GetParam()), expected)) << sizeof(T);
  };
  as(0.0F), as(0.0), as(std::int8_t{}), as(std::uint16_t{60000}), as(2'000'000'000),
      as(Index{1} << 62);
}

TEST_P(Arrays, OnAGridWithACrsGiveTheFilesBits) {
  const Folder folder;
  const Raster<double> heights = rough_ground({720, 300});
  const Raster<float> cells = as_type<float>(heights);
  for (const DemFile& file :
       std::vector<DemFile>{{.crs = "EPSG:3857", .transform = {{1e6, 20, 0, 8e6, 0, -20}}},
                            {.crs = "EPSG:4326", .transform = {{-180, 0.5, 0, 80, 0, -0.5}}},
                            {.crs = "EPSG:2927+5703", .transform = {{1e6, 3, 1, 5e5, 1, -3}}},
                            {.unit = "cm"}}) {
    const Grid grid({720, 300, file.transform, file.crs, file.unit});
    EXPECT_TRUE(same_bits(slope_in({cells.cells.data(), 720, 300}, grid, GetParam()),
                          slope_of(write_dem(folder / "dem.tif", heights, file)).cells))
        << file.crs;
  }
}

TEST_P(Arrays, HaveTheFilesClassesAndZones) {
  const Folder folder;
  const Raster<double> heights = rough_ground({4200, 130});
  const DemFile file{.crs = "EPSG:3857", .transform = {{1e6, 2, 0, 8e6, 0, -2}}};
  Options options = on_device();
  options.questions = {
      {5, 10},
      write_dem(folder / "zones.tif",
                tabulate<double>(heights.size, [](Index x, Index) { return x / 1000; }), file)};
  const Slope expected = slope_of(write_dem(folder / "dem.tif", heights, file), options);

  const Raster<float> cells = as_type<float>(heights);
  Raster<float> out(cells.size);
  const Report report =
      run_array_job(array_request({"slope"}, options), {cells.cells.data(), 4200, 130},
                    std::array{ResultView{out.cells.data()}},
                    Grid({4200, 130, file.transform, file.crs}), std::nullopt, {});
  EXPECT_EQ(report.zones.size(), 5U);
  EXPECT_EQ(answers_in(report), answers_in(expected.report));
  std::replace(out.cells.begin(), out.cells.end(), 0.0F, not_a_number<float>);
  EXPECT_TRUE(same_bits(out, expected.cells));
}

TEST(Array, TouchesOnlyItsOwnCellsAndRefusesWhatCannotWork) {
  Raster<float> heights = as_type<float>(hillside());
  Raster<float> wide({20, 12}, -1);
  const HeightView view(heights.cells.data(), 12, 12);
  derive("tpi", view, {wide.cells.data(), 20}, Grid(10));
  EXPECT_EQ(std::count(wide.cells.begin(), wide.cells.end(), -1), 8 * 12);

  const auto refused = [](const char* words) {
    return ThrowsMessage<UsageError>(HasSubstr(words));
  };
  EXPECT_THAT([&] { slope(view, {&heights.at(5, 5)}, Grid(1)); }, refused("overlap"));
  EXPECT_THAT([&] { slope(view, {}, Grid(1)); }, refused("no data"));
  EXPECT_THAT([&] { derive("slop", view, {wide.cells.data()}, Grid(1)); }, refused("one of slope"));
  EXPECT_THAT([&] { slope(view, {wide.cells.data()}, Grid({5, 5, {{0, 2, 0, 0, 0, -2}}})); },
              refused("5 x 5"));
  for (const double size : {0.0, -1.0, double{NAN}})
    EXPECT_THAT([&] { return Grid(size); }, refused("above 0"));
  const auto stop = [](double) { return false; };
  const Raster<float> large({4000, 4000});
  Raster<float> out(large.size);
  EXPECT_THROW(slope({large.cells.data(), 4000, 4000}, {out.cells.data()}, Grid(1),
                     {.check = true, .progress = stop}),
               Cancelled);
}

TEST(OpenDataset, IsReadAsItStandsAndStaysTheCallers) {
  const Folder folder;
  const Raster<double> heights = rough_ground({600, 400});
  const std::string path = write_dem(folder / "dem.tif", heights, {.nodata = -9999, .unit = "ft"});
  const Raster<float> expected = slope_of(path).cells;
  const Dataset memory(GDALCreateCopy(GDALGetDriverByName("MEM"), "", open_file(path).get(), FALSE,
                                      nullptr, nullptr, nullptr));
  ASSERT_EQ(GDALSetRasterUnitType(GDALGetRasterBand(memory.get(), 1), "ft"), CE_None);
  slope_file(Input::dataset(memory.get()), folder / "memory.tif");
  EXPECT_TRUE(same_bits(read_raster(folder / "memory.tif"), expected));
  EXPECT_EQ(raster_size(memory.get()), heights.size);

  // Its cells are changed in GDAL's cache alone.
  write_dem(path, Raster<double>(heights.size),
            {.nodata = -9999, .unit = "ft", .options = {"TILED=YES"}});
  const Dataset edited(GDALOpen(path.c_str(), GA_Update));
  write_band(GDALGetRasterBand(edited.get(), 1), heights);
  slope_file(Input::dataset(edited.get()), folder / "edited.tif");
  EXPECT_TRUE(same_bits(read_raster(folder / "edited.tif"), expected));
  EXPECT_THROW(slope_file(Input::dataset(edited.get()), path, {.output = {.overwrite = true}}),
               OutputError);
}

TEST_P(Arrays, AndFilesMayBeComputedFromManyThreadsAtOnce) {
  const Folder folder;
  const Raster<double> heights = rough_ground({600, 400});
  const DemFile file{
      .type = GDT_Float64, .crs = "EPSG:3857", .transform = {{1e6, 20, 0, 8e6, 0, -20}}};
  const std::string dem = write_dem(folder / "dem.tif", heights, file);
  const Raster<float> expected = slope_of(dem).cells;
  const Grid grid({600, 400, file.transform, file.crs});
  std::array<std::future<Raster<float>>, 8> results;
  for (int k = 0; k < 8; ++k) {
    results.at(k) = std::async(std::launch::async, [&, k] {
      if (k % 2 == 0) return slope_in({heights.cells.data(), 600, 400}, grid, GetParam());
      slope_file(dem, folder / fmt::to_string(k), on_device());
      return read_raster(folder / fmt::to_string(k));
    });
  }
  for (auto& result : results) EXPECT_TRUE(same_bits(result.get(), expected));
}

#ifdef CLINO_HAS_CUDA
using GpuViews = OnGpu;

TEST_F(GpuViews, AreComputedInTheStreamsOrderWithoutAWait) {
  const Raster<float> heights = as_type<float>(rough_ground({600, 400}));
  const std::size_t bytes = heights.cells.size() * sizeof(float);
  const cuda::Stream stream = cuda::make_stream();
  const auto staged = cuda::allocate<float>(heights.cells.size());
  const auto in = cuda::allocate<float>(heights.cells.size());
  const auto out = cuda::allocate<float>(heights.cells.size());
  const auto copy = [&](float* to, const float* from) {
    cuda::check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream.get()), "copying");
  };
  copy(staged.get(), heights.cells.data());
  const HeightView view(in.get(), 600, 400);
  for (const Grid& grid : {Grid(10), Grid({600, 400, {{1e6, 20, 0, 8e6, 0, -20}}, "EPSG:3857"})}) {
    cuda::check(cudaMemsetAsync(in.get(), 0, bytes, stream.get()), "clearing");
    slope_on_device(view, {out.get()}, grid, stream.get());  // CUDA loads a kernel at its first use

    // A graph can be captured only from work that waits for nothing.
    cudaGraph_t graph = nullptr;
    cuda::check(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal), "capturing");
    slope_on_device(view, {out.get()}, Grid(10), stream.get());
    cuda::check(cudaStreamEndCapture(stream.get(), &graph), "capturing");
    std::size_t nodes = 0;
    cuda::check(cudaGraphGetNodes(graph, nullptr, &nodes), "counting");
    cuda::check(cudaGraphDestroy(graph), "freeing");
    EXPECT_EQ(nodes, 1U) << "one kernel, and no allocation";

    const auto sleep = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(50)); };
    cuda::check(cudaLaunchHostFunc(stream.get(), sleep, nullptr), "stalling");
    copy(in.get(), staged.get());
    slope_on_device(view, {out.get()}, grid, stream.get());
    Raster<float> result(heights.size);
    copy(result.cells.data(), out.get());
    cuda::check(cudaStreamSynchronize(stream.get()), "computing");
    EXPECT_TRUE(same_bits(result, slope_in({heights.cells.data(), 600, 400}, grid)));
  }
  EXPECT_THROW(slope_on_device({heights.cells.data(), 600, 400}, {out.get()}, Grid(1), nullptr),
               UsageError);
}

TEST_F(GpuViews, TakeFillsForVoidsButNotTheDeepestSea) {
  for (const Index width : {600, 601}) {
    Raster<float> clean = as_type<float>(rough_ground({width, 400}));
    for (float& cell : std::span(clean.cells).last(100 * width)) cell -= 12000.25F;
    Raster<float> filled = clean;
    for (std::size_t k = 0; k < filled.cells.size(); ++k) {
      if (std::isnan(clean.cells[k])) filled.cells[k] = k % 3 == 0 ? -9999 : 32767;
    }
    const std::size_t bytes = filled.cells.size() * sizeof(float);
    const auto in = cuda::allocate<float>(filled.cells.size());
    const auto out = cuda::allocate<float>(filled.cells.size());
    cuda::check(cudaMemcpy(in.get(), filled.cells.data(), bytes, cudaMemcpyDefault), "copying");
    const Grid trusted({.width = width,
                        .height = 400,
                        .transform = {{0, 10, 0, 0, 0, -10}},
                        .overrides = {.trust_heights = true}});
    for (const char* product : {"slope", "tpi", "roughness"}) {
      for (const std::optional<Over>& over : {std::optional<Over>(), std::optional(Over{7, 5})}) {
        Raster<float> found(clean.size);
        Raster<float> right(clean.size);
        derive_on_device(product, {in.get(), width, 400}, {out.get()}, Grid(10), nullptr,
                         {.over = over});
        cuda::check(cudaMemcpy(found.cells.data(), out.get(), bytes, cudaMemcpyDefault), "copying");
        derive(product, {clean.cells.data(), width, 400}, {right.cells.data()}, trusted,
               {{.over = over}});
        EXPECT_TRUE(same_bits(found, right)) << product << " " << width << " " << over.has_value();
      }
    }
  }
}
#endif

}  // namespace
}  // namespace clino::testing

// Halos of any width, through the pipeline, against each cell's place worked out by itself.

#include <gtest/gtest.h>

#include <random>

#include "core/pipeline/pipeline.hpp"
#include "io/tiles/output_tile.hpp"
#include "jobs/arrays/array_sink.hpp"
#include "jobs/arrays/array_source.hpp"
#include "tests/support/tiles.hpp"

namespace clino::testing {
namespace {

// Gives each cell a sum in which a height that is missing or misplaced shows.
template <class HeightAt>
float weighted_corners(Index x, Index y, Reach reach, HeightAt height_at) {
  double sum = 0;
  double weight = 0;
  for (const Index dy : {-reach.rows, Index{0}, reach.rows}) {
    for (const Index dx : {-reach.columns, Index{0}, reach.columns})
      sum += ++weight * height_at(x + dx, y + dy);
  }
  return static_cast<float>(sum);
}

struct CornerBackend final : Backend, Executor {
  explicit CornerBackend(Reach how_far) : reach(how_far) {}

  std::unique_ptr<Executor> open_executor(std::span<std::byte> /*memory*/) override {
    return std::make_unique<CornerBackend>(*this);
  }
  [[nodiscard]] DeviceUsed used() const override { return {Device::cpu, "corners"}; }

  void start(const Task& task, const MetricField& /*metric*/) override {
    const auto& heights = std::get<Heights<float>>(task.heights);
    const Rect there = grown(whole(heights.cells.size()), heights.halo);
    const View<float> out = task.planes[0].out;
    for (Index k = 0; k < out.size().cells(); ++k) {
      out.at(k % out.width, k / out.width) =
          weighted_corners(k % out.width, k / out.width, reach, [&](Index x, Index y) {
            return intersection(there, {x, y, 1, 1}).empty() ? 0 : heights.cells.at(x, y);
          });
    }
  }
  bool finished() override { return true; }
  void wait() override {}

  Reach reach;
};

Raster<float> corners_through_pipeline(Source& source, PlanRequest request) {
  request.source = source.layout();
  Raster<float> out(request.source.size, -1);
  ArraySink sink(out.view(), false);
  CornerBackend backend(request.reach);
  const Product any{"corners"};
  run_pipeline({make_plan(request),
                source,
                UniformMetric({}),
                {},
                backend,
                {{.product = &any, .sinks = {&sink}}}});
  return out;
}

Raster<float> expected_corners(const Raster<float>& heights, Index period, Reach reach) {
  return tabulate<float>(heights.size, [&, size = heights.size](Index column, Index row) {
    return weighted_corners(column, row, reach, [&](Index x, Index y) {
      while (period > 0 && x < 0) x += period;
      while (period > 0 && x >= size.width) x -= period;
      return x < 0 || x >= size.width || y < 0 || y >= size.height ? 0 : heights.at(x, y);
    });
  });
}

Raster<float> numbered_cells(Size size) {
  return tabulate<float>(size,
                         [&](Index x, Index y) { return 1 + (y * size.width + x) % 100'003; });
}

// As a file would be: read in chunks.
struct ChunkedSource final : Source {
  ChunkedSource(const Raster<float>& cells, const SourceLayout& shape)
      : heights(cells), own(shape) {}
  [[nodiscard]] SourceLayout layout() const override { return own; }
  bool read(const Rect& area, const HeightBuffer& cells) override {
    copy_cells(heights.view().part(area), std::get<View<float>>(cells));
    return true;
  }
  const Raster<float>& heights;
  SourceLayout own;
};

TEST(Halos, OfAnyWidthReachTheBackendFromFilesAndArrays) {
  for (unsigned seed = 1; seed <= 60; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    std::mt19937 random(seed);
    const auto up_to = [&](Index most) { return 1 + static_cast<Index>(random() % most); };
    const Raster<float> heights = numbered_cells({1 + up_to(seed % 4 == 0 ? 40 : 900), up_to(500)});
    const Index period = seed % 3 == 0 ? 0 : heights.size.width - seed % 2;
    PlanRequest request{.output_block = Size{16 * up_to(8), 16 * up_to(8)},
                        .threads = static_cast<int>(up_to(4)),
                        .window_cells = up_to(20'000),
                        .reach = {up_to(300), up_to(100)}};
    if (seed % 5 < 2) request.memory = library_bytes + up_to(2 << 20);
    const Raster<float> expected = expected_corners(heights, period, request.reach);

    ChunkedSource file(
        heights, {.size = heights.size, .block = {up_to(300), up_to(100)}, .wrap_columns = period});
    EXPECT_TRUE(same_bits(corners_through_pipeline(file, request), expected));
    Warnings warnings;
    ArraySource array({heights.cells.data(), heights.size.width, heights.size.height},
                      {heights.size, period}, seed % 2 == 0 ? Access::by_cpu : Access::by_copy, {},
                      warnings);
    EXPECT_TRUE(same_bits(corners_through_pipeline(array, request), expected));
  }
}

TEST(Halos, MayBeWiderThanATileAndWrapRoundTheWorld) {
  Country world({72, 30}, Country::grid(6, 3, {12, 10}),
                {.crs = "EPSG:4326", .transform = {{-180, 5, 0, 75, 0, -5}}});
  const Raster<float> heights = numbered_cells(world.heights.size);
  copy_cells(heights.view(), world.heights.view());
  for (std::size_t k = 0; k < world.areas.size(); ++k) world.write_tile(k, world.file);

  Warnings warnings;
  const TileSet set = survey_tiles(world.tiles, {{}, North::grid, true, warnings, {}}).front();
  for (const Reach reach : {Reach{3, 2}, {29, 13}, {100, 40}}) {
    Mosaic mosaic(set.tiles, set, {.wrap_columns = 72}, reach, {}, warnings);
    const Raster<float> expected = expected_corners(heights, 72, reach);
    for (std::size_t k = 0; k < world.areas.size(); ++k) {
      TileSource source(mosaic, {.area = world.areas[k], .input = static_cast<Index>(k)},
                        UnopenedTiles::none);
      EXPECT_TRUE(
          same_bits(corners_through_pipeline(source, {.reach = reach}), world.part_of(expected, k)))
          << k << " at " << reach.columns;
    }
  }
}

}  // namespace
}  // namespace clino::testing

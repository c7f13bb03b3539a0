#include <map>
#include <random>

#include "core/pipeline/schedule.hpp"
#include "core/platform/machine.hpp"
#include "core/text.hpp"
#include "tests/support/files.hpp"

namespace clino::testing {
namespace {

constexpr Index megabyte = 1'000'000;

struct Walk {
  Index cells_done = 0;
  Index chunks_read = 0;
  Index most_alive = 0;
};

// Follows a plan as one thread would.
Walk walk(const Plan& plan) {
  Walk result;
  Schedule schedule(plan);
  Index alive = 0;
  while (!schedule.finished()) {
    std::deque<std::shared_ptr<Chunk>> fresh;
    const ScheduledWindow window = schedule.next(fresh);
    for (const auto& chunk : fresh) {
      EXPECT_LE(chunk->area.width, plan.chunk_buffer.width);
      EXPECT_LE(chunk->area.height, plan.chunk_buffer.height);
    }
    result.chunks_read += std::ssize(fresh);
    alive += std::ssize(fresh);
    result.most_alive = std::max(result.most_alive, alive);
    fresh.clear();
    for (const auto& chunk : window.chunks) alive -= chunk.use_count() == 1 ? 1 : 0;
    result.cells_done += window.area.cells();
  }
  EXPECT_EQ(alive, 0) << "chunks were never let go";
  return result;
}

TEST(Plans, UsualShapesDecodeEachBlockOnceInUnder300Megabytes) {
  for (const Size size :
       {Size{20480, 20480}, {204800, 2048}, {2048, 204800}, {3, 3'000'000}, {1, 1}}) {
    for (const Size block : {Size{256, 256}, {512, 512}, {size.width, 1}}) {
      SCOPED_TRACE(
          fmt::format("{} x {} in {} x {}", size.width, size.height, block.width, block.height));
      const Plan plan = make_plan({.source = {size, block}, .threads = 2, .sink_copies = 4});
      EXPECT_LE(plan.resident_bytes, 270 * megabyte);
      EXPECT_EQ(walk(plan).chunks_read, plan.chunks.count());
    }
  }
}

TEST(Plans, ChunksFollowTheBlocksOfEachTile) {
  const Plan plan = make_plan(
      {.source = {.size = {7200, 7200}, .block = {1024, 1024}, .period = Size{3600, 3600}}});
  EXPECT_EQ(plan.chunks.at(3), (Rect{3072, 0, 528, 1024}));
  EXPECT_EQ(plan.chunks.at(4 * 8 + 4), (Rect{3600, 3600, 1024, 1024}));
  EXPECT_EQ(walk(plan).chunks_read, 4 * 16);
}

TEST(Plans, OneHugeStripIsDecodedOnceAndComputedOnAllThreads) {
  const Size size{6000, 6000};
  const Plan plan = make_plan(
      {.source = {.size = size, .block = size, .reader_bytes = 8 * size.cells()}, .threads = 4});
  EXPECT_EQ(walk(plan).chunks_read, 1);
  EXPECT_EQ(plan.threads, 4);
}

TEST(Plans, ARasterTooLargeForThatRereadsOnlyItsSeams) {
  const Plan plan = make_plan({.source = {{200'000, 150'000}, {512, 512}}, .threads = 2});
  EXPECT_LE(plan.resident_bytes, 270 * megabyte);
  EXPECT_LE(walk(plan).chunks_read, plan.chunks.count() * 105 / 100);
}

TEST(Plans, ASmallBudgetIsKeptWithFewerThreadsAndNarrowerPanels) {
  for (const Size block : {Size{256, 256}, {40'000, 1}}) {
    const Plan plan =
        make_plan({.source = {{40'000, 40'000}, block}, .threads = 64, .memory = 100 * megabyte});
    EXPECT_LE(plan.resident_bytes, 100 * megabyte);
    EXPECT_THAT(plan.threads, ::testing::AllOf(::testing::Gt(1), ::testing::Lt(64)));
  }
}

TEST(Plans, AThinRasterIsNotPaddedToSquareTiles) {
  EXPECT_EQ(make_plan({.source = {{3, 3'000'000}, {3, 600}}}).output_block, (Size{16, 4096}));
  EXPECT_EQ(make_plan({.source = {{3'000'000, 3}, {3'000'000, 1}}}).output_block, (Size{4096, 16}));
  EXPECT_EQ(make_plan({.source = {{5000, 5000}, {5000, 1}}}).output_block, (Size{256, 256}));
}

// With too few buffers, the pipeline could not go on.
TEST(Plans, AnyPlanCoversTheRasterWithTheBuffersThatItHas) {
  for (unsigned seed = 1; seed <= 3000; ++seed) {
    std::mt19937 random(seed);
    const auto up_to = [&](Index most) { return 1 + static_cast<Index>(random() % most); };
    const auto side = [&](Index all) {
      return std::array{all, Index{1} << up_to(10), up_to(900), Index{1}}[random() % 4];
    };
    const Size size{1 + up_to(seed % 2 == 0 ? 9000 : 1500), up_to(seed % 4 < 2 ? 3000 : 600)};
    PlanRequest request{.source = {size, {side(size.width), side(size.height)}},
                        .memory = (Index{64} << 20) + up_to(16 << 20),
                        .window_cells = Index{1} << (12 + up_to(6))};
    if (seed % 3 == 0)
      request.source.wrap_columns = seed % 9 == 0 ? up_to(size.width) : size.width - seed % 2;
    if (seed % 5 < 2) request.output_block = {16 * up_to(40), 16 * up_to(40)};
    if (seed % 11 < 4)
      request.source.period = {std::min(size.width, 50 + up_to(2000)),
                               std::min(size.height, 50 + up_to(900))};
    if (seed % 7 < 3) request.reach = {up_to(600), up_to(300)};
    const Plan plan = make_plan(request);
    const Walk result = walk(plan);
    ASSERT_EQ(result.cells_done, size.cells()) << "seed " << seed;
    ASSERT_LE(result.most_alive, plan.chunk_buffers) << "seed " << seed;
    if (plan.keep_seams) {
      ASSERT_EQ(result.chunks_read, plan.chunks.count()) << "seed " << seed;
    }
  }
}

TEST(Cores, FollowTheTightestCgroupQuota) {
  const auto cores_with = [](const std::map<std::string, std::string>& files) {
    const Folder root;
    for (const auto& [name, text] : files) {
      std::filesystem::create_directories(Path(root / name).parent_path());
      write_text(root / name, text);
    }
    return cgroup_cores(root / "");
  };
  EXPECT_EQ(cores_with({{"proc/self/cgroup", "0::/a/b\n"},
                        {"sys/fs/cgroup/a/b/cpu.max", "max 100000\n"},
                        {"sys/fs/cgroup/a/cpu.max", "250000 100000\n"},
                        {"sys/fs/cgroup/cpu.max", "800000 100000\n"}}),
            3);
  EXPECT_EQ(cores_with({{"proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/x\n"},
                        {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "200000\n"},
                        {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}}),
            2);
  EXPECT_EQ(cores_with({{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/cpu.max", "max 100000\n"}}),
            std::nullopt);
}

TEST(Plan, TakesMoreThanTheUsualMemoryOnlyWhereThereIsPlenty) {
  const Folder root;
  std::filesystem::create_directories(root / "proc/self");
  std::filesystem::create_directories(root / "sys/fs/cgroup/job");
  write_text(root / "proc/self/cgroup", "0::/job\n");
  write_text(root / "sys/fs/cgroup/job/memory.max", "max\n");
  EXPECT_EQ(cgroup_memory(root / ""), std::nullopt);
  write_text(root / "sys/fs/cgroup/memory.max", "536870912\n");
  EXPECT_EQ(cgroup_memory(root / ""), 512 * mebibyte);

  const auto mebibytes_within = [](Index usable, Index wanted, Index gpu_memory) {
    return default_memory(
               {.threads = 16, .gpu_memory = gpu_memory, .usable_memory = usable * mebibyte},
               wanted * mebibyte) /
           mebibyte;
  };
  EXPECT_EQ(mebibytes_within(512, 1100, 0), 208 + 16 * 16);
  EXPECT_EQ(mebibytes_within(1600, 1100, 0), 800);
  EXPECT_EQ(mebibytes_within(8000, 1100, 0), 1100);
  EXPECT_EQ(mebibytes_within(512, 0, 1), 208 + 16 * 16);
  EXPECT_EQ(mebibytes_within(8000, 0, 1), 208 + 80 * 16);
}

}  // namespace
}  // namespace clino::testing

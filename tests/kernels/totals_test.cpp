// Statistics, classes and zones as the devices gather them, against a plain sequential reference.

#include <gmock/gmock.h>

#include <complex>
#include <map>
#include <random>

#include "core/reference/reference.hpp"
#include "core/text.hpp"
#include "kernels/cpu/kernels.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/memory_job.hpp"
#include "tests/support/terrain.hpp"
#include "tests/support/totals.hpp"

#ifdef CLINO_HAS_CUDA
#include "kernels/cuda/device_metric.hpp"
#include "kernels/cuda/device_tally.hpp"
#endif

namespace clino::testing {
namespace {

std::vector<ZoneReport> zones_in(const Totals& totals, const Zones& zones) {
  std::vector<ZoneReport> reports;
  for (const ZoneName& name : totals.names_of(zones)) reports.push_back(totals.report_on(name));
  return reports;
}

using TallyKernels = OnEachDevice;
CLINO_ON_EACH_DEVICE(TallyKernels);

constexpr float nodata = -9999;
const std::vector<double> avalanche{30, 35, 40, 45};
constexpr TallyRules in_degrees{.steps_per_unit = usual_steps / 128};

// Each cell is in the zone that a raster gives it.
class CellZones final : public Zones {
 public:
  explicit CellZones(Raster<ZoneId> by_cell) : ids(std::move(by_cell)) {}

  void cover(const Rect& window, Tally& tally) override {
    for (Index y = 0; y < window.height; ++y) {
      const ZoneId* row = &ids.at(window.x, window.y + y);
      for (Index x = 0, end = 1; x < window.width; x = end++) {
        while (end < window.width && row[end] == row[x]) ++end;
        tally.cover(row[x], y, x, end);
      }
    }
  }

  [[nodiscard]] std::vector<ZoneName> list(std::vector<ZoneId> met) const override {
    std::sort(met.begin(), met.end());
    std::vector<ZoneName> names(met.size());
    for (std::size_t k = 0; k < met.size(); ++k) names[k] = {met[k], std::to_string(met[k]), true};
    return names;
  }

  Raster<ZoneId> ids;
};

// Returns the tally's words too.
std::vector<Word> gather(Device device, View<const float> cells, Totals& totals,
                         Zones* zones = nullptr, const MetricField& metric = {}) {
  Tally tally(totals.rules());
  if (zones != nullptr) zones->cover(whole(cells.size()), tally);
  tally.prepare();
  if (device == Device::cpu) cpu::tally(cells, nodata, metric.view(), tally);
#ifdef CLINO_HAS_CUDA
  if (device == Device::cuda) {
    const std::vector<float> all(cells.data, &cells.at(cells.width, cells.height - 1));
    cuda::DeviceArray<float> copy;
    cuda::DeviceMetric device_metric;
    cuda::DeviceTally on_device;
    cells.data = copy.upload(all, nullptr);
    on_device.upload(tally, nullptr);
    on_device.count(cells, nodata, device_metric.upload(metric, nullptr), nullptr);
    on_device.fetch(nullptr);
  }
#endif
  totals.add(tally);
  return totals.to_words();
}

Statistics statistics_on(Device device, const std::vector<float>& values) {
  Totals totals(in_degrees, {}, 1);
  gather(device, dense_view(values.data(), {std::ssize(values), 1}), totals);
  return totals.statistics();
}

Raster<float> random_slopes(Size size, unsigned seed) {
  std::mt19937 random(seed);
  return tabulate<float>(size, [&](Index, Index) {
    const unsigned draw = random() % 900'000;
    return draw % 17 == 0 ? nodata : static_cast<float>(draw) / 1e4F;
  });
}

TEST_P(TallyKernels, SurplusAndVoidThreadsAddNothingAndNothingIsAddedTwice) {
  for (const Index width : {1, 31, 32, 33, 127, 129, 511, 512, 513, 1024, 1025, 4100}) {
    for (const Index height : {1, 7, 8, 9, 67}) {
      SCOPED_TRACE(fmt::format("{} x {}", width, height));
      // What lies beside the view would show in every total.
      Raster<float> padded({width + 4, height}, 1000);
      const Raster<float> cells = random_slopes({width, height}, width);
      const View<float> inner = padded.view().part(whole(cells.size));
      copy_cells(cells.view(), inner);
      Totals totals(in_degrees, avalanche, 4);
      gather(GetParam(), inner.read_only(), totals);
      const std::vector<double> valid = valid_values(cells, nodata);
      EXPECT_TRUE(describes(totals.statistics(), valid));
      EXPECT_TRUE(divides(totals.classes(), valid, avalanche, 4));
    }
  }
}

TEST_P(TallyKernels, FlatGroundPutsEveryCellInOneBin) {
  const Raster<float> cells({3000, 3000}, 35);
  TallyRules rules = in_degrees;
  rules.bins_per_unit = 64;
  rules.bins_per_bar = 64;
  Totals totals(rules, avalanche, 1);
  gather(GetParam(), cells.view(), totals);
  const Statistics found = totals.statistics();
  EXPECT_EQ(std::tuple(found.count, found.mean, found.stddev), std::tuple(9'000'000, 35.0, 0.0));
  EXPECT_EQ(totals.classes()[2].cells, 9'000'000) << "a class holds its lower break";
  EXPECT_EQ(totals.distribution().counts.at(35), 9'000'000);
}

TEST_P(TallyKernels, MinimumAndMaximumAreRightForNegativesZerosAndNan) {
  const auto range = [&](const std::vector<float>& values) {
    const Statistics found = statistics_on(GetParam(), values);
    return std::pair(found.min, found.max);
  };
  EXPECT_EQ(range({-1, -3, -2}), std::pair(-3.0, -1.0));
  EXPECT_EQ(range({NAN, 2, -NAN, -5, nodata}), std::pair(-5.0, 2.0));
  EXPECT_EQ(range({-1e-40F, 1e-40F}), std::pair(double{-1e-40F}, double{1e-40F}));
  EXPECT_EQ(range({-0.0F, -7}), std::pair(-7.0, 0.0));
  for (const std::vector<float>& zeros : {std::vector{-0.0F, 0.0F}, {0.0F, -0.0F}, {-0.0F}}) {
    EXPECT_FALSE(std::signbit(range(zeros).first) || std::signbit(range(zeros).second));
  }
  const Statistics nothing = statistics_on(GetParam(), {NAN, nodata});
  EXPECT_EQ(nothing.count, 0);
  EXPECT_TRUE(std::isnan(nothing.min) && std::isnan(nothing.max) && std::isnan(nothing.mean));
}

TEST_P(TallyKernels, ValuesOfAnySizeAndSignAreSummed) {
  std::mt19937 random(1);
  for (const int largest_power : {6, 9, 40, 126}) {
    std::vector<float> values(5000);
    for (float& value : values) {
      value = std::ldexp(static_cast<float>(random() % 2000) / 1000 - 1.1F,
                         static_cast<int>(random() % (largest_power + 1)));
    }
    EXPECT_TRUE(describes(statistics_on(GetParam(), values), {values.begin(), values.end()}));
  }
  // In floating point, the large two would swallow the small one.
  EXPECT_EQ(statistics_on(GetParam(), {1e30F, 3, -1e30F}).mean, 1);
}

TEST_P(TallyKernels, SeventyThousandCellsOverAHundredSparseIdsManyTimes) {
  const Raster<float> cells = random_slopes({350, 200}, 3);
  std::mt19937_64 random(5);
  std::vector<ZoneId> sparse{0, -1, INT64_MIN, INT64_MAX};
  while (sparse.size() < 100) sparse.push_back(static_cast<ZoneId>(random()));
  CellZones zones(
      tabulate<ZoneId>(cells.size, [&](Index, Index) { return sparse[random() % 100]; }));
  std::map<ZoneId, std::vector<double>> expected;
  for (Index k = 0; k < cells.size.cells(); ++k) {
    if (cells.cells[k] != nodata) expected[zones.ids.cells[k]].push_back(cells.cells[k]);
  }

  Totals first(in_degrees, avalanche, 1);
  const std::vector<Word> words = gather(Device::cpu, cells.view(), first, &zones);
  const std::vector<ZoneReport> found = zones_in(first, zones);
  ASSERT_EQ(found.size(), 100U);
  for (const ZoneReport& zone : found) {
    EXPECT_TRUE(describes(zone.statistics, expected.at(std::stoll(zone.zone))));
    EXPECT_TRUE(divides(zone.classes, expected.at(std::stoll(zone.zone)), avalanche, 1));
  }
  for (int round = 0; round < 20; ++round) {
    Totals again(in_degrees, avalanche, 1);
    ASSERT_EQ(gather(GetParam(), cells.view(), again, &zones), words) << "in round " << round;
  }
}

TEST_P(TallyKernels, AreasFollowTheMetric) {
  const Raster<float> cells = random_slopes({700, 150}, 7);
  CellZones zones(tabulate<ZoneId>(cells.size, [](Index x, Index y) { return (x + y) / 300; }));
  for (const MetricField& metric : {metric_by_row(150), metric_in_patches({37, 61, 700, 150}, 3)}) {
    const auto area_at = [&](Index x, Index y) {
      const Metric m = metric.view().at(x, y);
      return 1 / std::abs(double{m.east_per_column} * m.north_per_row -
                          double{m.east_per_row} * m.north_per_column);
    };
    TallyRules rules = in_degrees;
    rules.area_scale = static_cast<float>(usual_area / area_at(0, 0));
    Totals totals(rules, {30}, usual_area / rules.area_scale);
    Totals on_cpu(rules, {30}, 1);
    EXPECT_EQ(gather(GetParam(), cells.view(), totals, &zones, metric),
              gather(Device::cpu, cells.view(), on_cpu, &zones, metric));
    double steep = 0;
    for (Index k = 0; k < cells.size.cells(); ++k) {
      const double area = area_at(k % 700, k / 700);  // NaN off the ground
      if (cells.cells[k] >= 30 && zones.ids.cells[k] == 1 && area > 0) {
        steep += std::min(area, 512 * area_at(0, 0));  // the most that one cell counts for
      }
    }
    EXPECT_NEAR(zones_in(totals, zones)[1].classes[1].area_m2, steep, 1e-6 * steep);
  }
}

TEST_P(TallyKernels, ManyClassesRoundingAndPercentiles) {
  Raster<float> cells = random_slopes({1500, 300}, 9);
  std::vector<double> breaks(max_breaks);
  for (int k = 0; k < max_breaks; ++k) breaks[k] = 0.35 * (k + 1);
  TallyRules rules = in_degrees;
  rules.bins_per_unit = 64;
  rules.bins_per_bar = 64;
  rules.rounding_step = 0x1p-8F;
  Totals totals(rules, breaks, 1);
  gather(GetParam(), cells.view().read_only(), totals);

  std::vector<double> valid = valid_values(cells, nodata);
  for (double& value : valid) value = std::nearbyint(value * 256) / 256;
  EXPECT_TRUE(describes(totals.statistics(), valid));
  EXPECT_TRUE(divides(totals.classes(), valid, breaks, 1));
  std::sort(valid.begin(), valid.end());
  const Distribution found = totals.distribution();
  ASSERT_EQ(found.percentiles.size(), 9U);
  for (const auto& [percent, value] : found.percentiles) {
    EXPECT_NEAR(value, valid[ceil_div(std::ssize(valid) * percent, 100) - 1], found.resolution / 2);
  }
  EXPECT_EQ(found.counts.at(7), std::count_if(valid.begin(), valid.end(), [](double value) {
              return value >= 7 && value < 8;
            }));
}

TEST_P(TallyKernels, ASignedProductHasClassesAndPercentilesBelowZero) {
  const auto cells = tabulate<float>({1000, 10}, [](double x, Index) { return x - 700.25; });
  Totals totals(tally_rules_for(product_named("tpi"), {}, true), {-100, 0}, 1);
  gather(GetParam(), cells.view(), totals);
  EXPECT_TRUE(describes(totals.statistics(), valid_values(cells)));
  EXPECT_TRUE(divides(totals.classes(), valid_values(cells), {-100, 0}, 1));
  EXPECT_EQ(totals.classes().front().from, -INFINITY);
  const Distribution found = totals.distribution();
  EXPECT_NEAR(found.percentiles.at(10), 99 - 700.25, found.resolution / 2);
  EXPECT_NEAR(found.percentiles.at(90), 899 - 700.25, found.resolution / 2);
}

TEST_P(TallyKernels, DirectionsHaveACircularMeanAndDeviation) {
  const TallyRules rules = tally_rules_for(product_named("aspect"), {}, false);
  for (const double centre : {0, 10, 100, 200, 350}) {
    const auto cells = tabulate<float>({1500, 40}, [&](Index x, Index y) {
      return (x + y) % 17 == 0 ? nodata
                               : std::fmod(centre + 360 + 80 * std::sin(x * 0.37 + y), 360);
    });
    CellZones zones(Raster<ZoneId>(cells.size, 5));
    Totals totals(rules, {}, 1);
    Totals on_cpu(rules, {}, 1);
    EXPECT_EQ(gather(GetParam(), cells.view(), totals, &zones),
              gather(Device::cpu, cells.view(), on_cpu, &zones));

    const std::vector<double> valid = valid_values(cells, nodata);
    std::complex<double> mean;
    for (const double value : valid)
      mean += std::polar(1.0 / static_cast<double>(valid.size()), value / degrees_per_radian);
    for (const Statistics& found :
         {totals.statistics(), zones_in(totals, zones).at(0).statistics}) {
      EXPECT_NEAR(std::remainder(found.mean - std::arg(mean) * degrees_per_radian, 360), 0, 2e-4);
      EXPECT_NEAR(found.stddev, std::sqrt(-2 * std::log(std::abs(mean))) * degrees_per_radian,
                  1e-4);
    }
    EXPECT_TRUE(describes(totals.plain_statistics(), valid, 1e-5));
  }
}

TEST_P(TallyKernels, AreTheSameWhateverTheWindowsThreadsAndOrder) {
  Raster<float> dem = terrain({900, 500});
  punch_voids(dem.view(), 0.05, 20, NAN, 1);
  CellZones zones(
      tabulate<ZoneId>(dem.size, [](Index x, Index y) { return x / 70 - 50 * (y / 90); }));
  const auto report_of = [&](Device device, Size tile, int threads) {
    const auto backend = device == Device::cpu ? make_cpu_backend() : make_cuda_backend(0);
    Totals totals(in_degrees, avalanche, 1);
    MemoryJob job(dem, *backend);
    job.request.output_block = tile;
    job.request.window_cells = 1;
    job.request.threads = threads;
    job.totals = &totals;
    job.zones = &zones;
    job.run(UniformMetric(north_up_metric(1, 1)));
    EXPECT_TRUE(describes(totals.statistics(), valid_values(job.result)));
    return to_json({.statistics = totals.statistics(),
                    .classes = totals.classes(),
                    .zones = zones_in(totals, zones)});
  };
  const std::string expected = report_of(Device::cpu, {912, 512}, 1);
  EXPECT_EQ(report_of(GetParam(), {64, 48}, 5), expected);
  EXPECT_EQ(report_of(GetParam(), {528, 16}, 3), expected);
}

}  // namespace
}  // namespace clino::testing

// Each row of the tables that cases/README.md describes.

#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/text.hpp"
#include "tests/support/command.hpp"
#include "tests/support/compute.hpp"
#include "tests/support/devices.hpp"

namespace clino::testing {
namespace {

struct Case {
  std::string folder, command, right, says;
};

std::vector<Case> rows_of(const std::string& folder) {
  std::ifstream table(source_dir() / "tests" / folder / (folder + ".tsv"));
  std::vector<Case> cases;
  std::string line;
  std::getline(table, line);
  while (std::getline(table, line)) {
    std::istringstream fields(line);
    Case& row = cases.emplace_back(Case{folder});
    for (std::string* field : {&row.command, &row.right, &row.says})
      std::getline(fields, *field, '\t');
  }
  return cases;
}

std::map<std::string, std::string> contents_of(const std::string& folder) {
  std::map<std::string, std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
    files[Path(entry.path())] = entry.is_regular_file() ? read_bytes(Path(entry.path())) : "";
  return files;
}

class CaseTables : public ::testing::TestWithParam<std::tuple<Case, Device>> {
 protected:
  void SetUp() override {
    if (std::get<Device>(GetParam()) == Device::cuda) skip_without_gpu();
  }
};

TEST_P(CaseTables, RowHolds) {
  const auto& [row, device] = GetParam();
  if (contains(row.command, ".nc") && !has_driver("netCDF")) GTEST_SKIP() << "GDAL lacks netCDF";
  const Folder folder;
  std::filesystem::copy(source_dir() / "tests" / row.folder, folder / "",
                        std::filesystem::copy_options::recursive);
  const auto before = contents_of(folder / "");
  const Outcome outcome =
      run_in(folder, row.command + (device == Device::cuda && !row.command.starts_with("gdaldem")
                                        ? " --device cuda"
                                        : ""));
  EXPECT_THAT(lowercase(outcome.err), ::testing::HasSubstr(lowercase(row.says)));
  if (row.right.ends_with("refused")) {
    EXPECT_THAT(outcome.status, ::testing::AnyOf(1, 2));
    EXPECT_TRUE(contents_of(folder / "") == before);
    return;
  }
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  std::istringstream right(row.right);
  std::string kind;
  std::string key;
  right >> kind;
  if (kind == "zones") {
    std::string counts = "zones";
    const auto report = nlohmann::json::parse(outcome.out);
    for (const auto& zone : report["zones"]) counts += " " + zone["count"].dump();
    EXPECT_EQ(counts, row.right);
    return;
  }
  if (kind == "runs") {
    EXPECT_THAT(outcome.err, ::testing::HasSubstr("warning"));
    return;
  }
  if (kind == "json") right >> key;
  double value = 0;
  ASSERT_TRUE(right >> value);
  std::map<std::string, double> terms{{"within", 0.01}};
  for (std::string word; right >> word;) right >> terms[word];
  if (kind == "json") {
    std::ranges::replace(key, '.', '/');
    const double found =
        nlohmann::json::parse(outcome.out).at(nlohmann::json::json_pointer("/" + key));
    EXPECT_NEAR(found, value, terms["within"]);
    return;
  }
  ASSERT_THAT(kind, ::testing::AnyOf("all", "inner"));
  const Index ring = kind == "inner" ? 1 : 0;
  if (ring > 0) {
    EXPECT_EQ(contains(outcome.err, "warning"), !row.says.empty()) << outcome.err;
  }
  const Raster<float> cells = read_raster(folder / "o.tif");
  double judged = 0;
  double voids = 0;
  const auto expected = [&](Index x, Index y) {
    ++judged;
    voids += std::isnan(cells.at(x, y)) ? 1 : 0;
    return std::isnan(cells.at(x, y)) ? NAN : value;
  };
  EXPECT_TRUE(all_near(cells, expected, terms["within"], ring));
  EXPECT_EQ(voids, terms.contains("count") ? judged - terms["count"] : terms["voids"]);
}

auto on_each_device(const std::string& folder) {
  return ::testing::Combine(::testing::ValuesIn(rows_of(folder)),
                            ::testing::Values(Device::cpu, Device::cuda));
}

std::string name_of_row(const ::testing::TestParamInfo<CaseTables::ParamType>& test) {
  const auto& [row, device] = test.param;
  std::string name = fmt::format("{}_{}_{}", test.index / 2 + 2, row.command,
                                 name_of(device));  // its line comes first
  std::ranges::replace_if(name, [](char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(Hillsides, CaseTables, on_each_device("cases"), name_of_row);
INSTANTIATE_TEST_SUITE_P(Misreadings, CaseTables, on_each_device("faults"), name_of_row);
INSTANTIATE_TEST_SUITE_P(Defaults, CaseTables, on_each_device("defaults"), name_of_row);

}  // namespace
}  // namespace clino::testing

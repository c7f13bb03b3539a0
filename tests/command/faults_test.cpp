// Each row of faults/faults.tsv and defaults/defaults.tsv, through the command in a copy of its
// folder.

#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/text.hpp"
#include "tests/support/command.hpp"
#include "tests/support/compute.hpp"

namespace clino::testing {
namespace {

struct Fault {
  std::string folder, command, right, says;
};

std::vector<Fault> rows_of(const std::string& folder) {
  std::ifstream table(source_dir() / "tests" / folder / (folder + ".tsv"));
  std::vector<Fault> faults;
  std::string line;
  std::getline(table, line);
  while (std::getline(table, line)) {
    std::istringstream fields(line);
    Fault& row = faults.emplace_back(Fault{folder});
    for (std::string* field : {&row.command, &row.right, &row.says})
      std::getline(fields, *field, '\t');
  }
  return faults;
}

std::map<std::string, std::string> contents_of(const std::string& folder) {
  std::map<std::string, std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
    files[entry.path()] = entry.is_regular_file() ? read_bytes(entry.path()) : "";
  return files;
}

using Faults = ::testing::TestWithParam<Fault>;

TEST_P(Faults, AreNotMade) {
  const Fault& row = GetParam();
  if (contains(row.command, ".nc") && !has_driver("netCDF")) GTEST_SKIP() << "GDAL lacks netCDF";
  const Folder folder;
  std::filesystem::copy(source_dir() / "tests" / row.folder, folder / "",
                        std::filesystem::copy_options::recursive);
  const auto before = contents_of(folder / "");
  const Outcome outcome = run_in(folder, row.command);
  EXPECT_THAT(lowercase(outcome.err), ::testing::HasSubstr(row.says));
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
  ASSERT_EQ(kind, "all");
  const Raster<float> cells = read_raster(folder / "o.tif");
  const auto expected = [&](Index x, Index y) {
    return std::isnan(cells.view().at(x, y)) ? NAN : value;
  };
  EXPECT_TRUE(all_near(cells, expected, terms["within"]));
  const Size size = cells.view().size();
  Index count = 0;
  for (Index k = 0; k < size.cells(); ++k)
    count += std::isnan(cells.view().at(k % size.width, k / size.width)) ? 0 : 1;
  EXPECT_EQ(count, terms.contains("count") ? static_cast<Index>(terms["count"]) : size.cells());
}

std::string name_of_row(const ::testing::TestParamInfo<Fault>& test) {
  std::string name = fmt::format("{}_{}", test.index + 2, test.param.command);  // its line
  std::ranges::replace_if(name, [](char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(Files, Faults, ::testing::ValuesIn(rows_of("faults")), name_of_row);
INSTANTIATE_TEST_SUITE_P(Defaults, Faults, ::testing::ValuesIn(rows_of("defaults")), name_of_row);

}  // namespace
}  // namespace clino::testing

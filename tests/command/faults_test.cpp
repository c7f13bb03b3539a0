// Each row of faults/faults.tsv, through the command in a copy of that folder.

#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/text.hpp"
#include "tests/support/command.hpp"
#include "tests/support/compute.hpp"

namespace clino::testing {
namespace {

struct Fault {
  std::string command, right, says;
};

std::vector<Fault> all_faults() {
  std::ifstream table(source_dir() / "tests/faults/faults.tsv");
  std::vector<Fault> faults;
  std::string line;
  std::getline(table, line);
  while (std::getline(table, line)) {
    std::istringstream fields(line);
    Fault& row = faults.emplace_back();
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
  std::filesystem::copy(source_dir() / "tests/faults", folder / "",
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
  right >> kind;
  if (kind == "cells") {
    double value = 0;
    double within = 0.01;
    if (std::string word; right >> value >> word) right >> within;
    EXPECT_TRUE(all_near(read_raster(folder / "o.tif"), value, within, 1));
  } else if (kind == "zones") {
    std::string counts = "zones";
    const auto report = nlohmann::json::parse(outcome.out);
    for (const auto& zone : report["zones"]) counts += " " + zone["count"].dump();
    EXPECT_EQ(counts, row.right);
  } else if (double mean = 0; kind == "mean" && right >> mean) {
    const double found = nlohmann::json::parse(outcome.out)["statistics"]["mean"];
    EXPECT_NEAR(std::remainder(found - mean, 360), 0, 0.01);
  } else {
    EXPECT_EQ(kind, "runs");
    EXPECT_THAT(outcome.err, ::testing::HasSubstr("warning"));
  }
}

INSTANTIATE_TEST_SUITE_P(, Faults, ::testing::ValuesIn(all_faults()), [](const auto& test) {
  std::string name = test.param.command;
  std::ranges::replace_if(name, [](char c) { return std::isalnum(c) == 0; }, '_');
  return name;
});

}  // namespace
}  // namespace clino::testing

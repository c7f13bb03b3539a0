// Each row of cases/cases.tsv, through the command on each device.

#include <cmath>
#include <fstream>
#include <sstream>

#include "core/text.hpp"
#include "tests/support/command.hpp"
#include "tests/support/devices.hpp"

namespace clino::testing {
namespace {

struct Case {
  std::string file, flags, slope, tolerance, voids, says;
};

std::vector<Case> all_cases() {
  std::ifstream table(source_dir() / "tests/cases/cases.tsv");
  std::vector<Case> cases;
  std::string line;
  std::getline(table, line);
  while (std::getline(table, line)) {
    std::istringstream fields(line);
    Case& row = cases.emplace_back();
    for (std::string* field :
         {&row.file, &row.flags, &row.slope, &row.tolerance, &row.voids, &row.says}) {
      std::getline(fields, *field, '\t');
    }
  }
  return cases;
}

class CommandCases : public ::testing::TestWithParam<std::tuple<Case, Device>> {
 protected:
  void SetUp() override {
    if (std::get<Device>(GetParam()) == Device::cuda) skip_without_gpu();
  }
};

TEST_P(CommandCases, Holds) {
  const auto& [row, device] = GetParam();
  const Folder folder;
  std::vector<std::string> arguments{"slope",   row.file,   folder / "out.tif",
                                     "--check", "--device", std::string(name_of(device))};
  std::istringstream flags(row.flags);
  for (std::string flag; flags >> flag;) arguments.push_back(flag);
  const Outcome outcome =
      run_clino(arguments, fmt::format("cd {}", (source_dir() / "tests/cases").string()));

  EXPECT_THAT(lowercase(outcome.err), ::testing::HasSubstr(lowercase(row.says)));
  if (row.slope == "refused") {
    EXPECT_THAT(outcome.status, ::testing::AnyOf(1, 2));
    EXPECT_THAT(folder.names(), ::testing::IsEmpty());
    return;
  }
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(contains(outcome.err, "warning"), !row.says.empty()) << outcome.err;
  const Raster<float> slope = read_raster(folder / "out.tif");
  int voids = 0;
  for (Index y = 1; y < slope.size.height - 1; ++y) {
    for (Index x = 1; x < slope.size.width - 1; ++x) {
      if (std::isnan(slope.at(x, y))) {
        ++voids;
      } else {
        ASSERT_NEAR(slope.at(x, y), std::stod(row.slope), std::stod(row.tolerance))
            << x << ", " << y;
      }
    }
  }
  EXPECT_EQ(voids, std::stoi(row.voids));
}

std::string case_name(const ::testing::TestParamInfo<CommandCases::ParamType>& test) {
  const auto& [row, device] = test.param;
  std::string name = fmt::format("{}{}_{}", row.file, row.flags, name_of(device));
  std::replace_if(name.begin(), name.end(), [](char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(, CommandCases,
                         ::testing::Combine(::testing::ValuesIn(all_cases()),
                                            ::testing::Values(Device::cpu, Device::cuda)),
                         case_name);

}  // namespace
}  // namespace clino::testing

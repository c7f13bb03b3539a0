// Every row of the table of options, against what it says of itself.

#include <nlohmann/json.hpp>

#include <sstream>

#include "jobs/options/option.hpp"
#include "kernels/catalogue.hpp"
#include "tests/support/command.hpp"
#include "tests/support/tiles.hpp"

namespace clino::testing {
namespace {

// The last of its choices, or else a value that suits its placeholder.
std::string another_value(const Option& option, const Country& country) {
  const std::map<std::string_view, std::string> by_name{{"crs", "EPSG:25832"},
                                                        {"z-unit", "ft"},
                                                        {"over", "50m"},
                                                        {"radius", "4cells"},
                                                        {"directions", "5"},
                                                        {"kind", "plan"},
                                                        {"time", "2027-06-21T09:00Z"},
                                                        {"date", "2027-06-22"},
                                                        {"bbox", "0,0,1e7,1e7"},
                                                        {"config", "GDAL_CACHEMAX=64"},
                                                        {"format", "COG"},
                                                        {"co", "COMPRESS=LZW"},
                                                        {"band", "1"},
                                                        {"where", "slope<9"},
                                                        {"measure", "elevation"},
                                                        {"nodata", "-2"},
                                                        {"colors", "red,none"},
                                                        {"device", "cpu"},
                                                        {"memory", "1G"},
                                                        {"zones", country.folder / "zones.tif"},
                                                        {"preview", country.folder / "map.png"},
                                                        {"report", country.folder / "report.csv"}};
  if (by_name.contains(option.name)) return by_name.at(option.name);
  if (option.field.is_switch) return "true";
  const std::string& choices = option.field.choices;
  return choices.empty() ? "2" : choices.substr(choices.rfind('|') + 1);
}

TEST(OptionTable, ResumeRedoesATileForJustThoseOptionsThatChangeIt) {
  const Country country({20, 10}, Country::grid(2, 1, {10, 10}));
  write_dem(country.folder / "zones.tif", Raster<double>({20, 10}, 1));
  for (const Option& option : option_table()) {
    // These need another input, or make more files.
    if (!option.is_for(Scope::rasters) ||
        is_one_of(option.name, {"polygons", "min-area", "rgb", "zone-field", "also", "bbox-crs",
                                "clip", "clip-layer", "zone-layer", "report-layer"}))
      continue;
    const auto products = all_products();
    const std::string_view product = std::ranges::find_if(products, [&](const Product& one) {
                                       return option.concerns(one);
                                     })->name;
    std::filesystem::remove_all(country.out);
    Options options;
    if (product_named(product).follows_sun())
      options.stencil.horizon = {.radius = Radius{5}, .date = "2027-12-21"};
    if (option.name == "colors") options.questions.classes = {2};
    if (option.name == "coverage") options.questions.zones = country.folder / "zones.tif";
    derive_file(product, country.tiles, country.out, options);
    const std::string first = read_bytes(country.out + Country::name(0));
    options.output.resume = true;
    set_option(options, option.name,
               option.name == "distance" ? "ground" : another_value(option, country));
    const Index kept = derive_file(product, country.tiles, country.out, options).tiles->kept;
    const std::string resumed = read_bytes(country.out + Country::name(0));

    // The judge is a fresh run: a tile must be kept if and only if that writes the same bytes
    // again.
    std::filesystem::remove_all(country.out);
    options.output.overwrite = true;
    derive_file(product, country.tiles, country.out, options);
    const std::string fresh = read_bytes(country.out + Country::name(0));
    EXPECT_TRUE(resumed == fresh) << option.name;
    EXPECT_EQ(kept, fresh == first ? 2 : 0) << option.name;
  }
}

TEST(OptionTable, LimitsHoldInTheLibraryToo) {
  int limited = 0;
  for (const Option& option : option_table()) {
    if (option.limits.allow == nullptr ||
        is_one_of(option.name, {"memory", "bbox", "step", "sustained", "min-area"}))
      continue;
    ++limited;
    Options options;
    set_option(options, option.name, option.limits.allow(0) ? "inf" : "0");
    EXPECT_THAT([&] { slope_file("absent.tif", "absent/out.tif", options); },
                ::testing::ThrowsMessage<UsageError>(
                    ::testing::StartsWith(fmt::format("--{} must be", option.name))));
  }
  EXPECT_GE(limited, 8);
}

TEST(Errors, CarryACodeAndTheOptionThatIsWrongOrWouldHelp) {
  const Folder folder;
  write_dem(folder / "dem.tif", hillside());
  write_dem(folder / "furlongs.tif", hillside(), {.unit = "gibberish"});
  write_text(folder / "old.tif", "x");
  for (const auto& [line, code, option] : std::vector<std::array<std::string, 3>>{
           {"slope dem.tif o.tif --units steep", "bad_value", "units"},
           {"slope dem.tif o.tif --threads 0", "bad_value", "threads"},
           {"slope dem.tif o.tif --where slope", "bad_value", "where"},
           {"slope dem.tif o.tif --unit percent", "unknown_option", ""},
           {"slope dem.tif o.tif --azimuth 90", "no_effect", "azimuth"},
           {"stats dem.tif --format COG", "no_effect", "format"},
           {"slope dem.tif o.tif --bbox-crs EPSG:4326", "conflicting_options", "bbox-crs"},
           {"slope absent.tif o.tif", "input", ""},
           {"slope furlongs.tif o.tif", "input", "z-unit"},
           {"slope dem.tif old.tif", "output_exists", "overwrite"},
           {"slope dem.tif dem.tif --overwrite", "output_is_input", ""}}) {
    const Outcome outcome = run_in(folder, line + " --json --progress json");
    const auto error = nlohmann::json::parse(outcome.out);
    EXPECT_EQ(error["code"], code) << line;
    EXPECT_EQ(error["option"], option.empty() ? nlohmann::json() : nlohmann::json(option)) << line;
    EXPECT_EQ(nlohmann::json::parse(outcome.err.substr(outcome.err.rfind("{\"error"))), error);
  }
}

TEST(Progress, AsJsonEveryLineOfStderrIsAnObject) {
  const Folder folder;
  Raster<double> heights = hillside();
  heights.at(3, 3) = -9999;
  write_dem(folder / "dem.tif", heights);
  std::istringstream lines(
      run_in(folder, "slope dem.tif o.tif --progress json --config AWS_SECRET_ACCESS_KEY=hunter22")
          .err);
  std::vector<std::string> kinds;
  for (std::string line; std::getline(lines, line);) {
    EXPECT_THAT(line, ::testing::Not(::testing::HasSubstr("hunter22")));
    kinds.push_back(nlohmann::json::parse(line).begin().key());
  }
  kinds.erase(std::unique(kinds.begin(), kinds.end()), kinds.end());
  EXPECT_THAT(kinds, ::testing::ElementsAre("command", "progress", "warning", "info"));
}

TEST(OptionTable, TheManualAndEachCommandsHelpListIt) {
  const std::string manual = read_bytes(source_dir() / "docs/usage.md");
  std::map<std::string, std::string> help;
  for (const OptionDescription& option : option_descriptions()) {
    const std::string flag = "--" + option.name;
    EXPECT_THAT(manual, ::testing::AnyOf(::testing::HasSubstr("`" + flag + " "),
                                         ::testing::HasSubstr("`" + flag + "`")));
    for (const std::string& command : option.commands) {
      if (!help.contains(command)) help[command] = run_clino({command, "--help"}).out;
      EXPECT_THAT(help[command], ::testing::HasSubstr("  " + flag + " ")) << command;
    }
  }
  EXPECT_THAT(help.at("stats"), ::testing::Not(::testing::HasSubstr("  --format NAME")));
}

}  // namespace
}  // namespace clino::testing

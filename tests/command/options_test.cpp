// Every row of the table of options, against what it says of itself.

#include "api/options/option.hpp"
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
    if (is_one_of(option.name, {"rgb", "zone-field", "also", "bbox-crs", "clip", "clip-layer",
                                "zone-layer", "report-layer"}))
      continue;
    const auto products = all_products();
    const std::string_view product = std::ranges::find_if(products, [&](const Product& one) {
                                       return option.concerns(one);
                                     })->name;
    std::filesystem::remove_all(country.out);
    Options options;
    if (option.name == "colors") options.questions.classes = {2};
    if (option.name == "coverage") options.questions.zones = country.folder / "zones.tif";
    derive_file(product, country.tiles, country.out, options);
    options.output.resume = true;
    set_option(options, option.name,
               option.name == "distance" ? "ground" : another_value(option, country));
    EXPECT_EQ(derive_file(product, country.tiles, country.out, options).tiles->kept,
              option.changes == Changes::nothing ? 2 : 0)
        << option.name;
  }
}

TEST(OptionTable, LimitsHoldInTheLibraryToo) {
  int limited = 0;
  for (const Option& option : option_table()) {
    if (option.limits.allow == nullptr || is_one_of(option.name, {"memory", "bbox"})) continue;
    ++limited;
    Options options;
    set_option(options, option.name, option.limits.allow(0) ? "inf" : "0");
    EXPECT_THAT([&] { slope_file("absent.tif", "absent/out.tif", options); },
                ::testing::ThrowsMessage<UsageError>(
                    ::testing::StartsWith(fmt::format("--{} must be", option.name))));
  }
  EXPECT_GE(limited, 8);
}

TEST(OptionTable, TheManualAndEachCommandsHelpListIt) {
  const std::string manual = read_bytes(source_dir() / "docs/usage.md");
  std::map<std::string, std::string> help;
  for (const OptionDescription& option : option_descriptions()) {
    const std::string flag = "--" + option.name;
    EXPECT_THAT(manual, ::testing::ContainsRegex("`" + flag + "[ `]"));
    for (const std::string& command : option.commands) {
      if (!help.contains(command)) help[command] = run_clino({command, "--help"}).out;
      EXPECT_THAT(help[command], ::testing::HasSubstr("  " + flag + " ")) << command;
    }
  }
  EXPECT_THAT(help.at("stats"), ::testing::Not(::testing::HasSubstr("  --format NAME")));
}

}  // namespace
}  // namespace clino::testing

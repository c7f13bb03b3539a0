#include "app/commands.hpp"

#include <algorithm>
#include <sstream>

#include "clino/clino.hpp"

namespace clino::app {
namespace {

const std::vector<OptionDescription>& library_options() {
  static const std::vector<OptionDescription> options = option_descriptions();
  return options;
}

Command job_command(Command::Kind kind, const std::string& name, const std::string& summary) {
  Command command{kind, name, kind == Command::Kind::stats ? "INPUT..." : "INPUT... OUTPUT",
                  summary};
  for (const OptionDescription& option : library_options()) {
    if (std::ranges::count(option.commands, name) > 0) command.options.push_back(option);
  }
  command.options.insert(command.options.end(), {quiet_option(), json_option(), progress_option()});
  return command;
}

}  // namespace

const char* const program_summary = "Slope, aspect and more from a DEM, on the CPU or a GPU";

const char* const input_help =
    "INPUT is any raster that GDAL reads, or a text grid; or tiles, as files, a folder or "
    "@list.txt";

const char* const output_help =
    "An OUTPUT that ends with / gets a file for each tile, and - is a pipe";

const char* const examples = R"(  clino slope dem.tif slope.tif
  clino slope dem.tif slope.tif --units percent
  clino slope N46E007.hgt slope.tif --co COMPRESS=DEFLATE --co PREDICTOR=3 --precision 0.01
  clino slope lidar.asc slope.tif --crs EPSG:2927 --z-unit us-ft --format COG
  clino slope dem.tif classes.tif --classes avalanche --preview map.png
  clino slope dem.tif slope.tif --also aspect=aspect.tif --also hillshade=shade.tif
  clino stats dem.tif --classes 30 --zones parcels.gpkg --zone-field name --report steep.csv
  clino stats dem.tif --where "slope<10" --zones parcels.gpkg --report sites.gpkg
  clino stats dem.tif --classes 25,40 --polygons steep.gpkg --min-area 500m2
  clino grade dem.tif --lines trails.gpx --units percent --step 10m --report grades.gpkg
  clino stack dem.tif stack.tif --bands elevation,slope,northness,curvature:plan@90m
  clino sky-view lidar.tif svf.tif --radius 10m
  clino shadow dem.tif shadow.tif --radius 5km --time 2027-12-21T12:00Z
  clino sun-hours dem.tif hours.tif --radius 5km --date 2027-12-21
  clino compare slope.tif golden.tif --tolerance 0.001
  clino slope tiles/ slope_tiles/ --resume
  clino slope dem.tif slope.tif --device cuda --check --json)";

const char* const exit_statuses =
    "0 done, 1 failed, 2 wrong usage, 3 --check or compare found a difference.";

OptionDescription quiet_option() {
  return {.name = "quiet",
          .help = "No progress or summary; warnings and errors still show",
          .heading = library_options().back().heading};
}

OptionDescription json_option() {
  return {
      .name = "json", .help = "Print one JSON object on stdout", .heading = quiet_option().heading};
}

OptionDescription progress_option() {
  return {
      .name = "progress",
      .value = "bar|json",
      .help = "With json, each line on stderr is a JSON object: progress, a warning or an error",
      .default_value = "bar",
      .heading = quiet_option().heading};
}

std::vector<std::string> literal_values_of(const OptionDescription& option) {
  std::vector<std::string> words;
  if (option.value.find('|') == std::string::npos) return words;
  std::istringstream forms(option.value);
  for (std::string form; std::getline(forms, form, '|');) {
    // A placeholder such as "cuda:N" or "B1,B2,..." ends in a capital or a dot, and is skipped.
    if (std::islower(form.back()) != 0 || std::isdigit(form.back()) != 0) words.push_back(form);
  }
  return words;
}

std::string help_of(const OptionDescription& option) {
  std::string help = option.help;
  if (!option.default_value.empty()) help += " (default: " + option.default_value + ")";
  if (option.repeats) help += "; may repeat";
  return help;
}

std::vector<Command> commands() {
  using enum Command::Kind;
  std::vector<Command> all;
  for (const ProductName& one : products())
    all.push_back(job_command(product, one.name, one.summary));
  all.push_back(job_command(product, "stack",
                            "Several products, at several distances, as the bands of one file"));
  all.push_back(job_command(stats, "stats", "Statistics of the slope; writes no raster"));
  all.push_back(
      job_command(stats, "grade",
                  "The grade along lines, such as trails and roads, and the slope across them"));
  all.push_back({compare,
                 "compare",
                 "A B",
                 "Whether two rasters, or two folders of them, hold the same cells",
                 {{.name = "tolerance",
                   .value = "T",
                   .help = "The largest difference that counts as equal",
                   .default_value = "0",
                   .heading = quiet_option().heading}}});
  std::ranges::copy_if(library_options(), std::back_inserter(all.back().options),
                       [](const OptionDescription& option) {
                         return option.name == "threads" || option.name == "config";
                       });
  all.back().options.insert(all.back().options.end(), {quiet_option(), json_option()});
  all.push_back({gdaldem, "gdaldem", "MODE ...", "gdaldem's own flags and results"});
  all.back().first_words = {"slope", "aspect",    "hillshade",   "TRI",
                            "TPI",   "roughness", "color-relief"};
  all.push_back({devices, "devices", "", "The GPUs and the CPU's vector target", {json_option()}});
  all.push_back({describe, "describe", "FORMAT",
                 "Print the commands and options as a man page, shell completion or JSON"});
  all.back().first_words = {"man", "bash", "zsh", "fish", "json"};
  return all;
}

}  // namespace clino::app

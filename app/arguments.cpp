#include "app/arguments.hpp"

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>

#include "clino/clino.hpp"
#include "clino/names.hpp"

namespace clino::app {
namespace {

constexpr const char* examples = R"(Examples:
  clino slope dem.tif slope.tif
  clino slope dem.tif slope.tif --units percent --edges extrapolate
  clino slope N46E007.hgt slope.tif --co COMPRESS=DEFLATE --co PREDICTOR=3 --precision 0.01
  clino slope lidar.asc slope.tif --crs EPSG:2927 --z-unit us-ft --format COG
  clino slope dem.tif slope.tif --device cuda --check --json

Exit status: 0 done, 1 failed, 2 wrong usage, 3 --check found a difference.)";

// Takes a number off the front of `text`.
template <class Number>
std::optional<Number> take_number(std::string_view& text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  text.remove_prefix(end - text.data());
  return error == std::errc() ? std::optional(value) : std::nullopt;
}

template <class Number>
Number parse_number(std::string_view text, const std::string& flag) {
  const std::string given(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  const auto value = take_number<Number>(text);
  if (value && text.empty()) return *value;
  throw UsageError(flag + " needs a " + (std::is_integral_v<Number> ? "whole " : "") +
                   "number, not \"" + given + "\".");
}

template <class Enum>
std::string choices() {
  std::string text;
  for (const auto& named : names(Enum{})) text.append(text.empty() ? "" : "|").append(named.name);
  return text;
}

template <class Enum>
Enum parse_choice(const std::string& text, const std::string& flag) {
  for (const auto& named : names(Enum{})) {
    if (named.name == CLI::detail::to_lower(text)) return named.value;
  }
  throw UsageError(flag + " must be one of " + choices<Enum>() + ", not \"" + text + "\".");
}

CellSize parse_cell_size(const std::string& text) {
  const std::size_t comma = text.find(',');
  const auto x = parse_number<double>(text.substr(0, comma), "--cell-size");
  return {x, comma == std::string::npos
                 ? x
                 : parse_number<double>(text.substr(comma + 1), "--cell-size")};
}

// As in GDAL_CACHEMAX, a small bare number counts megabytes.
std::int64_t parse_memory(const std::string& given) {
  const std::string lower = CLI::detail::to_lower(given);
  std::string_view text = lower;
  const double amount = take_number<double>(text).value_or(0);
  int power = text.empty() && amount < 100'000 ? 2 : 0;
  if (const auto prefix =
          text.empty() ? std::string_view::npos : std::string_view("kmgt").find(text[0]);
      prefix != std::string_view::npos) {
    power = static_cast<int>(prefix) + 1;
    text.remove_prefix(text.substr(1) == "ib" ? 2 : 1);
  }
  const double bytes = std::ldexp(amount, 10 * power);
  if (!(text.empty() || text == "b") || !(bytes >= 1 && bytes < 0x1p60)) {
    throw UsageError("--memory needs a size such as 500M or 2G, not \"" + given + "\".");
  }
  return static_cast<std::int64_t>(bytes);
}

// Declares options under one heading of the help.
class Section {
 public:
  Section(CLI::App& command, std::string heading)
      : command_(command), heading_(std::move(heading)) {}

  void text(const std::string& flag, const std::string& shape, const std::string& help,
            const std::function<void(const std::string&)>& set) {
    command_.add_option_function<std::string>(flag, set, help)->type_name(shape)->group(heading_);
  }

  template <class Number>
  void number(const std::string& flag, const std::string& shape, const std::string& help,
              std::optional<Number>& value) {
    text(flag, shape, help,
         [flag, &value](const std::string& given) { value = parse_number<Number>(given, flag); });
  }

  template <class Enum, class Target>
  void choice(const std::string& flag, const std::string& help, Target& value) {
    text(flag, choices<Enum>(), help,
         [flag, &value](const std::string& given) { value = parse_choice<Enum>(given, flag); });
  }

  void flag(const std::string& flag, const std::string& help, bool& value) {
    command_.add_flag(flag, value, help)->group(heading_);
  }

  void repeated(const std::string& flag, const std::string& shape, const std::string& help,
                std::vector<std::string>& values) {
    command_.add_option(flag, values, help)
        ->type_name(shape)
        ->allow_extra_args(false)
        ->group(heading_);
  }

 private:
  CLI::App& command_;
  std::string heading_;
};

void declare_stencil(Section section, Stencil& stencil) {
  section.choice<Units>("--units", "The result's unit", stencil.units);
  section.choice<Method>("--method", "The differences: over eight neighbours or four",
                         stencil.method);
  section.choice<Edges>("--edges", "The cells beyond the edge; reflect flattens the outermost ring",
                        stencil.edges);
  section.choice<Voids>("--voids", "Beside a void: use the valid neighbours, or give nodata",
                        stencil.voids);
}

void declare_input(Section section, InputOptions& input) {
  section.choice<Distance>("--distance", "auto: ground for lat/lon and distorting projections",
                           input.distance);
  section.number("--band", "N", "The band that holds the heights", input.band);
  section.number("--src-nodata", "V", "The stored value that marks a void", input.nodata);
  section.text("--crs", "CRS", "Such as EPSG:32633; relabels, does not reproject",
               [&](auto& given) { input.crs = given; });
  section.text("--cell-size", "X[,Y]", "In the CRS's linear unit; in metres for lat/lon",
               [&](auto& given) { input.cell_size = parse_cell_size(given); });
  section.text("--z-unit", "UNIT", "The heights' unit: m, cm, ft, us-ft...",
               [&](auto& given) { input.z_unit = given; });
  section.number("--z-factor", "F", "Multiplies heights, on top of their scale and unit",
                 input.z_factor);
  section.choice<Rgb>("--rgb", "Heights are packed in three Byte bands", input.rgb);
}

void declare_output(Section section, OutputOptions& output) {
  section.text("--format", "NAME", "A GDAL driver, such as COG; else by the extension",
               [&](auto& given) { output.format = given; });
  section.repeated("--co", "KEY=VALUE", "A creation option of the format; may repeat",
                   output.creation_options);
  section.number("--precision", "STEP", "Round to a power of two up to STEP, to compress better",
                 output.precision);
  section.flag("--overwrite", "Replace an existing output", output.overwrite);
}

void declare_run(Section section, Arguments& arguments) {
  ExecutionOptions& execution = arguments.options.execution;
  section.text("--device", "auto|cpu|cuda|cuda:N", "Every device gives the same bits",
               [&](const std::string& given) {
                 const bool numbered = given.starts_with("cuda:");
                 execution.device =
                     numbered ? Device::cuda : parse_choice<Device>(given, "--device");
                 if (numbered)
                   execution.gpu = parse_number<int>(given.substr(5), "--device cuda:N");
               });
  section.number("--threads", "N", "Default: the cores that this process may use",
                 execution.threads);
  section.text("--memory", "SIZE", "The most to hold in memory, such as 500M",
               [&](auto& given) { execution.memory = parse_memory(given); });
  section.flag("--check", "Compare every cell with the float64 reference", arguments.options.check);
  section.flag("-q,--quiet", "No progress or summary; warnings and errors still show",
               arguments.quiet);
  section.flag("--json", "Print one JSON object on stdout", arguments.json);
}

}  // namespace

Arguments parse_arguments(int argc, const char* const* argv) {
  Arguments arguments;
  CLI::App program("Terrain slope from a DEM, on the CPU or a GPU.", "clino");
  program.set_version_flag("--version", "clino " + std::string(version()));
  program.footer(examples);
  program.require_subcommand(0, 1);

  CLI::App& slope = *program.add_subcommand(
      "slope", "Write the slope of a DEM. The first choice of each option is its default.");
  slope.add_option("INPUT", arguments.input, "Any raster that GDAL reads, or a text grid")
      ->type_name("")
      ->required();
  slope.add_option("OUTPUT", arguments.output, "A GeoTIFF unless told otherwise")
      ->type_name("")
      ->required();
  declare_stencil({slope, "The slope"}, arguments.options.stencil);
  declare_input({slope, "The input (these win over what the file says)"}, arguments.options.input);
  declare_output({slope, "The output"}, arguments.options.output);
  declare_run({slope, "The run"}, arguments);

  CLI::App& devices =
      *program.add_subcommand("devices", "List the GPUs and the CPU's vector target.");
  devices.add_flag("--json", arguments.json, "Print one JSON object on stdout");
  devices.footer("");

  try {
    program.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    program.exit(request, text, text);
    arguments.help = text.str();
    return arguments;
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + "; see clino " + (slope.parsed() ? "slope " : "") +
                     "--help.");
  }
  if (!slope.parsed() && !devices.parsed())
    throw UsageError("Name a command, slope or devices; see clino --help.");
  arguments.command = slope.parsed() ? Arguments::Command::slope : Arguments::Command::devices;
  return arguments;
}

}  // namespace clino::app

#include "app/arguments.hpp"

#include <CLI/CLI.hpp>
#include <set>

#include "app/values.hpp"
#include "clino/clino.hpp"

namespace clino::app {
namespace {

constexpr const char* examples = R"(Examples:
  clino slope dem.tif slope.tif
  clino slope dem.tif slope.tif --units percent --edges extrapolate
  clino slope N46E007.hgt slope.tif --co COMPRESS=DEFLATE --co PREDICTOR=3 --precision 0.01
  clino slope lidar.asc slope.tif --crs EPSG:2927 --z-unit us-ft --format COG
  clino slope dem.tif classes.tif --classes avalanche --preview map.png
  clino slope dem.tif slope.tif --also aspect=aspect.tif --also hillshade=shade.tif
  clino stats dem.tif --classes 30 --zones parcels.gpkg --zone-field name --report steep.csv
  clino slope dem.tif slope.tif --device cuda --check --json

Exit status: 0 done, 1 failed, 2 wrong usage, 3 --check found a difference.)";

// Declares options under one heading of the help. With no heading, they are hidden.
class Section {
 public:
  Section(CLI::App& command, std::string heading)
      : command_(command), heading_(std::move(heading)) {}

  void text(const std::string& flag, const std::string& shape, const std::string& help,
            const std::function<void(const std::string&)>& set) {
    command_.add_option_function<std::string>(flag, set, help)->type_name(shape)->group(heading_);
  }

  void name(const std::string& flag, const std::string& shape, const std::string& help,
            std::string& value) {
    text(flag, shape, help, [flag, &value](const std::string& given) {
      if (given.empty()) throw UsageError(flag + " is given nothing.");
      value = given;
    });
  }

  template <class Number = double, class Target>
  void number(const std::string& flag, const std::string& shape, const std::string& help,
              Target& value) {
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

bool reads(const ProductName& product, const std::string& option) {
  return std::count(product.options.begin(), product.options.end(), option) > 0;
}

// Those of other products are taken too, for --also, but are left out of the help.
void declare_stencil(CLI::App& command, const ProductName& product, Stencil& stencil) {
  const auto own = [&](const char* option) {
    return Section(command, reads(product, option) ? "The " + product.name : "");
  };
  own("units").choice<Units>("--units", "The result's unit", stencil.units);
  own("kind").choice<CurvatureKind>("--kind", "All of it, down the slope, or across it",
                                    stencil.curvature);
  own("north").choice<North>("--north", "What azimuths are measured from", stencil.north);
  Light& light = stencil.light;
  own("azimuth").number("--azimuth", "DEGREES", "The sun, clockwise from north (315)",
                        light.azimuth);
  own("altitude")
      .number("--altitude", "DEGREES", "The sun, above the horizon (45)", light.altitude);
  own("exaggeration").number("--exaggeration", "F", "Multiplies heights (1)", light.exaggeration);
  own("multidirectional")
      .flag("--multidirectional", "Four suns, from 225 to 360 degrees", light.multidirectional);
  own("method").choice<Method>("--method", "The differences: over eight neighbours or four",
                               stencil.method);
  Section section(command, "The " + product.name);
  section.choice<Edges>("--edges", "The cells beyond the edge; reflect flattens the outermost ring",
                        stencil.edges);
  section.choice<Voids>("--voids", "Beside a void: use the valid neighbours, or give nodata",
                        stencil.voids);
}

void declare_input(Section section, InputOptions& input) {
  section.choice<Distance>("--distance", "auto: ground for lat/lon and distorting projections",
                           input.distance);
  section.number<int>("--band", "N", "The band that holds the heights", input.band);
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

void declare_run(Section section, Arguments& arguments) {
  ExecutionOptions& execution = arguments.options.execution;
  section.text("--device", "auto|cpu|cuda|cuda:N", "Every device gives the same bits",
               [&](auto& given) { parse_device(given, execution); });
  section.number<int>("--threads", "N", "Default: the cores that this process may use",
                      execution.threads);
  section.text("--memory", "SIZE", "The most to hold in memory, such as 500M",
               [&](auto& given) { execution.memory = parse_memory(given); });
  section.flag("--check", "Compare every cell with the float64 reference", arguments.options.check);
  section.flag("-q,--quiet", "No progress or summary; warnings and errors still show",
               arguments.quiet);
  section.flag("--json", "Print one JSON object on stdout", arguments.json);
}

class Parser {
 public:
  Parser() {
    program_.set_version_flag("--version", "clino " + std::string(version()));
    program_.footer(examples);
    program_.require_subcommand(0, 1);
    for (const ProductName& product : products_) {
      declare_job(*program_.add_subcommand(product.name, product.summary), product, true);
    }
    declare_job(*program_.add_subcommand("stats", "Statistics of the slope; writes no raster"),
                products_.front(), false);
    program_.add_subcommand("devices", "The GPUs and the CPU's vector target")
        ->footer("")
        ->add_flag("--json", arguments_.json, "Print one JSON object on stdout");
  }

  Arguments parse(int argc, const char* const* argv) {
    try {
      program_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      std::ostringstream text;
      program_.exit(request, text, text);
      return {.help = text.str()};
    } catch (const CLI::ParseError& error) {
      refuse(error.what());
    }
    if (program_.get_subcommands().empty()) refuse("Name a command, such as slope");
    const CLI::App& command = *program_.get_subcommands().front();
    if (command.get_name() == "devices") {
      arguments_.command = Arguments::Command::devices;
    } else {
      settle_job(command);
    }
    return arguments_;
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const {
    const auto commands = program_.get_subcommands();
    throw UsageError(reason + "; see clino " +
                     (commands.empty() ? "" : commands.front()->get_name() + " ") + "--help.");
  }

  void declare_job(CLI::App& command, const ProductName& product, bool writes) {
    Options& options = arguments_.options;
    command
        .add_option(writes ? "FILES" : "INPUT", arguments_.inputs,
                    std::string(writes ? "INPUT OUTPUT. An input is any" : "Any") +
                        " raster that GDAL reads, or a text grid")
        ->type_name("")
        ->required();
    command.footer(std::string("The first choice of each option is its default.\n\n") + examples);
    declare_stencil(command, product, options.stencil);
    declare_input({command, "The input (these win over what the file says)"}, options.input);

    Section output(command, "The output");
    if (writes) {
      output.name("--format", "NAME", "A GDAL driver, such as COG; else by the extension",
                  options.output.format);
      output.repeated("--co", "KEY=VALUE", "A creation option of the format; may repeat",
                      options.output.creation_options);
      output.number("--precision", "STEP", "Round to a power of two up to STEP, to compress better",
                    options.output.precision);
      output.repeated("--also", "PRODUCT=FILE", "One more product from the same read; may repeat",
                      also_);
    }
    output.name("--preview", "FILE.png", "A picture of the result", options.output.preview);
    output.flag("--overwrite", "Replace existing outputs", options.output.overwrite);

    Section questions(command, product.name == "slope" ? "Classes and zones" : "");
    questions.name("--classes", "B1,B2,...|avalanche", "Breaks in --units; a class is [from, to)",
                   classes_);
    questions.name("--zones", "FILE", "Polygons, or an integer raster on the same grid",
                   options.questions.zones);
    questions.name("--zone-field", "NAME", "The attribute that names a zone; else the feature ID",
                   options.questions.zone_field);
    questions.name("--report", "FILE.csv", "A row for each zone", options.questions.report);
    declare_run({command, "The run"}, arguments_);
  }

  void settle_job(const CLI::App& command) {
    Options& options = arguments_.options;
    const bool writes = command.get_name() != "stats";
    arguments_.command = writes ? Arguments::Command::product : Arguments::Command::stats;
    arguments_.product = writes ? command.get_name() : "slope";
    if (writes) {
      if (arguments_.inputs.size() < 2) refuse("OUTPUT is required");
      arguments_.output = arguments_.inputs.back();
      arguments_.inputs.pop_back();
    }
    if (!classes_.empty())
      options.questions.classes = parse_classes(classes_, options.stencil.units);

    std::set<std::string> made{arguments_.product};
    for (const std::string& text : also_) {
      made.insert(options.output.also.emplace_back(parse_also(text)).product);
    }
    if (!options.output.preview.empty()) made.insert("hillshade");
    for (const ProductName& owner : products_) {
      for (const std::string& option : owner.options) {
        const bool used = std::any_of(products_.begin(), products_.end(), [&](const auto& one) {
          return made.contains(one.name) && reads(one, option);
        });
        if (!used && command.count("--" + option) > 0) {
          refuse("--" + option + " is for " + owner.name + ", which this job does not make");
        }
      }
    }
  }

  CLI::App program_{"Slope and its kin from a DEM, on the CPU or a GPU.", "clino"};
  std::vector<ProductName> products_ = products();
  Arguments arguments_;
  std::string classes_;
  std::vector<std::string> also_;
};

}  // namespace

Arguments parse_arguments(int argc, const char* const* argv) {
  return Parser().parse(argc, argv);
}

}  // namespace clino::app

#include "app/arguments.hpp"

#include <CLI/CLI.hpp>
#include <set>

#include "clino/clino.hpp"
#include "clino/names.hpp"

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
  clino slope tiles/ slope_tiles/ --resume
  clino slope dem.tif slope.tif --device cuda --check --json

Exit status: 0 done, 1 failed, 2 wrong usage, 3 --check found a difference.)";

// Declares options under one heading of the help. With no heading, they are hidden.
class Section {
 public:
  Section(CLI::App& command, std::string heading, Options& options)
      : command_(command), heading_(std::move(heading)), options_(options) {}

  CLI::Option* value(const std::string& name, const std::string& shape, const std::string& help) {
    const auto set = [name, &options = options_](const std::vector<std::string>& texts) {
      for (const std::string& text : texts) set_option(options, name, text);
    };
    return command_.add_option_function<std::vector<std::string>>("--" + name, set, help)
        ->type_name(shape)
        ->expected(1)
        ->allow_extra_args(false)
        ->group(heading_);
  }

  void repeated(const std::string& name, const std::string& shape, const std::string& help) {
    value(name, shape, help + "; may repeat")->take_all();
  }

  void flag(const std::string& name, const std::string& help) {
    const auto set = [name, &options = options_] { set_option(options, name, "true"); };
    command_.add_flag_callback("--" + name, set, help)->group(heading_);
  }

 private:
  CLI::App& command_;
  std::string heading_;
  Options& options_;
};

bool reads(const ProductName& product, const std::string& option) {
  return std::count(product.options.begin(), product.options.end(), option) > 0;
}

// Those of other products are taken too, for --also, but are left out of the help.
void declare_stencil(CLI::App& command, const ProductName& product, Options& options) {
  const auto section = [&](const char* name) {
    return Section(command, reads(product, name) ? "The " + product.name : "", options);
  };
  const auto own = [&](const char* name, const std::string& shape, const char* help) {
    section(name).value(name, shape, help);
  };
  own("units", choices<Units>(), "The result's unit");
  own("kind", choices<CurvatureKind>(), "All of it, down the slope, or across it");
  own("north", choices<North>(), "What azimuths are measured from");
  own("azimuth", "DEGREES", "The sun, clockwise from north (315)");
  own("altitude", "DEGREES", "The sun, above the horizon (45)");
  own("exaggeration", "F", "Multiplies heights (1)");
  section("multidirectional").flag("multidirectional", "Four suns, from 225 to 360 degrees");
  own("method", choices<Method>(), "The differences: over eight neighbours or four");
  Section all(command, "The " + product.name, options);
  all.value("edges", choices<Edges>(),
            "The cells beyond the edge; reflect flattens the outermost ring");
  all.value("voids", choices<Voids>(), "Beside a void: use the valid neighbours, or give nodata");
}

void declare_input(Section section) {
  section.value("distance", choices<Distance>(),
                "auto: ground for lat/lon and distorting projections");
  section.value("band", "N", "The band that holds the heights");
  section.value("src-nodata", "V", "The stored value that marks a void");
  section.value("crs", "CRS", "Such as EPSG:32633; relabels, does not reproject");
  section.value("cell-size", "X[,Y]", "In the CRS's linear unit; in metres for lat/lon");
  section.value("z-unit", "UNIT", "The heights' unit: m, cm, ft, us-ft...");
  section.value("z-factor", "F", "Multiplies heights, on top of their scale and unit");
  section.value("rgb", choices<Rgb>(), "Heights are packed in three Byte bands");
}

void declare_output(Section section, bool writes) {
  if (writes) {
    section.value("format", "NAME", "A GDAL driver, such as COG; else by the extension");
    section.repeated("co", "KEY=VALUE", "A creation option of the format");
    section.value("precision", "STEP", "Round to a power of two up to STEP, to compress better");
    section.repeated("also", "PRODUCT=FILE", "One more product from the same read");
    section.flag("resume", "In a folder of outputs, redo only the tiles that are out of date");
  }
  section.value("preview", "FILE.png", "A picture of the result");
  section.flag("overwrite", "Replace existing outputs");
}

// Options are set in the order of their declaring, so these come after --units.
void declare_questions(Section section) {
  section.value("classes", "B1,B2,...|avalanche", "Breaks in --units; a class is [from, to)");
  section.value("zones", "FILE", "Polygons, or an integer raster on the same grid");
  section.value("zone-field", "NAME", "The attribute that names a zone; else the feature ID");
  section.value("report", "FILE.csv", "A row for each zone");
}

void declare_run(CLI::App& command, Arguments& arguments) {
  constexpr const char* heading = "The run";
  Section section(command, heading, arguments.options);
  section.value("device", "auto|cpu|cuda|cuda:N", "Every device gives the same bits");
  section.value("threads", "N", "Default: the cores that this process may use");
  section.value("memory", "SIZE", "The most to hold in memory, such as 500M");
  section.flag("check", "Compare every cell with the float64 reference");
  command
      .add_flag("-q,--quiet", arguments.quiet,
                "No progress or summary; warnings and errors still show")
      ->group(heading);
  command.add_flag("--json", arguments.json, "Print one JSON object on stdout")->group(heading);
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
    program_.add_subcommand("gdaldem", "gdaldem's own flags and results");  // main() takes it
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
                    std::string(writes ? "INPUT... OUTPUT. " : "") +
                        "Any raster that GDAL reads or a text grid; or tiles, as files, a folder "
                        "or @list.txt" +
                        (writes ? ". An OUTPUT that ends with / gets a file for each tile" : ""))
        ->type_name("")
        ->required();
    command.footer(std::string("The first choice of each option is its default.\n\n") + examples);
    declare_stencil(command, product, options);
    declare_input({command, "The input (these win over what the file says)", options});
    declare_output({command, "The output", options}, writes);
    declare_questions({command, product.name == "slope" ? "Classes and zones" : "", options});
    declare_run(command, arguments_);
  }

  void settle_job(const CLI::App& command) {
    const Options& options = arguments_.options;
    const bool writes = command.get_name() != "stats";
    arguments_.command = writes ? Arguments::Command::product : Arguments::Command::stats;
    arguments_.product = writes ? command.get_name() : "slope";
    if (writes) {
      if (arguments_.inputs.size() < 2) refuse("OUTPUT is required");
      arguments_.output = arguments_.inputs.back();
      arguments_.inputs.pop_back();
    }
    std::set<std::string> made{arguments_.product};
    for (const Also& also : options.output.also) made.insert(also.product);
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
};

}  // namespace

Arguments parse_arguments(int argc, const char* const* argv) {
  return Parser().parse(argc, argv);
}

}  // namespace clino::app

#include "app/arguments.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "app/commands.hpp"
#include "app/completion.hpp"
#include "app/man_page.hpp"
#include "app/messages.hpp"
#include "app/suggestions.hpp"
#include "clino/clino.hpp"

namespace clino::app {
namespace {

// Returns the examples of one command, or of all if `command` is empty. CLI11 is not given them,
// because it would wrap their lines.
std::string footer(const std::string& command) {
  std::string own;
  std::istringstream lines(examples);
  for (std::string line; std::getline(lines, line);) {
    if (command.empty() || line.starts_with("  clino " + command + " ")) own += line + "\n";
  }
  return fmt::format("{}Exit status: {}\n", own.empty() ? "" : "Examples:\n" + own + "\n",
                     exit_statuses);
}

std::string description_as(const std::string& format) {
  if (format == "man") return man_page();
  if (format == "bash") return bash_completion();
  if (format == "zsh") return zsh_completion();
  return format == "fish" ? fish_completion() : commands_json();
}

bool lists(const std::vector<std::string>& names, const std::string& name) {
  return std::count(names.begin(), names.end(), name) > 0;
}

std::vector<std::string> known_flags() {
  std::vector<std::string> flags{"-q",          "--quiet", "--json", "--progress",
                                 "--tolerance", "-h",      "--help", "--version"};
  for (const OptionDescription& option : option_descriptions()) flags.push_back("--" + option.name);
  return flags;
}

// The help leads with these options, which are the ones that most jobs need.
const char* const usual_heading = "The usual options";

bool is_usual(const OptionDescription& option) {
  return lists({"units", "over", "kind", "radius", "time", "date", "z-unit", "crs", "lines", "step",
                "bands", "format", "co", "preview", "overwrite", "classes", "zones", "report"},
               option.name);
}

// Every command accepts every option, because --also may add a product that needs it, and so that
// the library can explain why an option is wrong. A command's help lists only the options that
// apply to it. Options are set in the order in which they are declared.
void declare(CLI::App& command, const OptionDescription& option, Options& options) {
  const std::string heading = !lists(option.commands, command.get_name()) ? ""
                              : is_usual(option)                          ? usual_heading
                                                                          : option.heading;
  const auto set = [name = option.name, &options](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      // Otherwise a forgotten file name would make a file called --overwrite.
      if (text.starts_with('-') && lists(known_flags(), text.substr(0, text.find('='))))
        throw UsageError(fmt::format("--{} needs a value, but {} follows it.", name, text), name,
                         ErrorCode::bad_value);
      set_option(options, name, text);
    }
  };
  const std::string help = help_of(option);
  if (option.value.empty()) {
    command.add_flag_callback("--" + option.name, [set] { set({"true"}); }, help)->group(heading);
    return;
  }
  CLI::Option* added =
      command.add_option_function<std::vector<std::string>>("--" + option.name, set, help);
  added->type_name(option.value)->expected(1)->allow_extra_args(false)->group(heading);
  if (option.repeats) added->take_all();
}

class Parser {
 public:
  explicit Parser(const std::vector<std::string>& words) {
    program_.set_version_flag(
        "--version", [] { return fmt::format("clino {}\nGDAL {}", version(), gdal_version()); });
    program_.require_subcommand(0, 1);
    program_.allow_windows_style_options(false);  // or /vsis3/... would be an option on Windows
    for (const Command& command : commands()) {
      CLI::App& added = *program_.add_subcommand(command.name, command.summary);
      // Declaring the options of every command would add a twentieth to a small job.
      if (lists(words, command.name)) declare_command(added, command);
    }
  }

  Arguments parse(int argc, const char* const* argv) {
    try {
      program_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      std::ostringstream text;
      program_.exit(request, text, text);
      if (request.get_name() == "CallForHelp") text << footer(chosen_command());
      return {.help = text.str()};
    } catch (const CLI::ParseError& error) {
      refuse_unknown_word({argv + 1, argv + argc});
      refuse(error.what());
    }
    if (program_.get_subcommands().empty()) refuse("Name a command, such as slope");
    const CLI::App& command = *program_.get_subcommands().front();
    if (command.get_name() == "describe") return {.help = description_as(format_)};
    if (command.get_name() == "devices") {
      arguments_.command = Arguments::Command::devices;
    } else if (command.get_name() == "compare") {
      arguments_.command = Arguments::Command::compare;
    } else {
      complete_job(command);
    }
    return arguments_;
  }

 private:
  [[nodiscard]] std::string chosen_command() const {
    const auto commands = program_.get_subcommands();
    return commands.empty() ? "" : commands.front()->get_name();
  }

  [[noreturn]] void refuse(const std::string& reason, ErrorCode code = ErrorCode::usage) const {
    const std::string command = chosen_command();
    throw UsageError(
        fmt::format("{}; see clino {}{}--help.", reason, command, command.empty() ? "" : " "), {},
        code);
  }

  void refuse_unknown_word(const std::vector<std::string>& words) const {
    if (words.empty()) return;
    std::vector<std::string> known;
    for (const CLI::App* command : program_.get_subcommands({}))
      known.push_back(command->get_name());
    if (const std::string& first = words.front(); !first.starts_with('-') && !lists(known, first)) {
      const std::string hint = first == "color-relief" ? "; did you mean gdaldem color-relief?"
                                                       : did_you_mean(first, known);
      if (hint.empty()) refuse("There is no command " + first);
      throw UsageError("There is no command " + first + hint);
    }
    known = known_flags();
    for (const std::string& word : words) {
      if (word == "--") return;
      const std::string flag = word.substr(0, word.find('='));
      const bool is_flag =
          flag.size() > 1 && flag[0] == '-' &&
          (flag[1] == '-' || std::isalpha(static_cast<unsigned char>(flag[1])) != 0);
      if (!is_flag || lists(known, flag) || flag == "-inf" || flag == "-nan") continue;
      std::string hint = instead_of_gdaldem_flag(flag);
      if (hint.empty()) hint = did_you_mean(flag, known);
      if (hint.empty()) refuse("There is no option " + flag, ErrorCode::unknown_option);
      throw UsageError(fmt::format("There is no option {}{}", flag, hint), {},
                       ErrorCode::unknown_option);
    }
  }

  void declare_command(CLI::App& added, const Command& command) {
    switch (command.kind) {
      case Command::Kind::product: declare_job(added, true); break;
      case Command::Kind::stats: declare_job(added, false); break;
      case Command::Kind::compare: declare_comparison(added, command); break;
      case Command::Kind::gdaldem: break;  // main() handles gdaldem before this parser runs
      case Command::Kind::devices:
        added.add_flag("--json", arguments_.json, json_option().help);
        break;
      case Command::Kind::describe:
        added.add_option(command.operands, format_)
            ->type_name("")
            ->required()
            ->check(CLI::IsMember(command.first_words));
    }
  }

  void declare_comparison(CLI::App& added, const Command& command) {
    added
        .add_option("RASTERS", arguments_.inputs,
                    "A and B. The exit status is 0 if they are equal, and 3 if not")
        ->type_name("")
        ->expected(2)
        ->required();
    for (const OptionDescription& option : command.options) {
      if (option.name == "tolerance") {
        added.add_option("--tolerance", arguments_.tolerance, help_of(option))
            ->type_name(option.value);
      } else if (!option.value.empty()) {
        OptionDescription shown = option;
        shown.commands = {command.name};
        shown.heading = "Options";
        declare(added, shown, arguments_.options);
      }
    }
    added.add_flag("-q,--quiet", arguments_.quiet, "Print nothing if they are equal");
    added.add_flag("--json", arguments_.json, json_option().help);
  }

  void declare_job(CLI::App& command, bool writes) {
    command
        .add_option(
            writes ? "FILES" : "INPUT", arguments_.inputs,
            writes ? fmt::format("INPUT... OUTPUT. {}. {}", input_help,
                                 command.get_name() == "stack" ? "OUTPUT is one file" : output_help)
                   : input_help)
        ->type_name("")
        ->required();
    // A heading is listed where its first option was declared.
    command.add_flag("-q,--quiet", arguments_.quiet, quiet_option().help)->group(usual_heading);
    for (const OptionDescription& option : options_) declare(command, option, arguments_.options);
    const std::string& last_heading = options_.back().heading;
    command.add_flag("--json", arguments_.json, json_option().help)->group(last_heading);
    const OptionDescription progress = progress_option();
    command.add_option("--progress")
        ->description(help_of(progress))
        ->type_name(progress.value)
        ->check(CLI::IsMember(literal_values_of(progress)).description(""))
        ->group(last_heading);
  }

  void complete_job(const CLI::App& command) {
    Options& options = arguments_.options;
    const std::string& name = command.get_name();
    using enum Arguments::Command;
    arguments_.command = name == "stats"   ? stats
                         : name == "grade" ? grade
                         : name == "stack" ? stack
                                           : product;
    arguments_.product = name == "stats" ? "slope" : name;
    const bool writes = arguments_.command == product || arguments_.command == stack;
    if (writes) {
      if (arguments_.inputs.size() < 2) refuse("OUTPUT is required");
      arguments_.output = arguments_.inputs.back();
      arguments_.inputs.pop_back();
    }
    // With zones, the tables show nothing else, so only JSON output needs the rest of the DEM.
    options.questions.zones_only |=
        name == "stats" && !arguments_.json && !options.check &&
        !CLI::detail::to_lower(options.questions.report).ends_with(".json");
    for (const OptionDescription& option : options_) {
      if (command.count("--" + option.name) > 0)
        require_effect(option.name, {arguments_.product}, options);
    }
  }

  CLI::App program_{program_summary, "clino"};

  std::vector<OptionDescription> options_ = option_descriptions();
  Arguments arguments_;
  std::string format_;  // the FORMAT operand of `clino describe`
};

}  // namespace

Arguments parse_arguments(int argc, const char* const* argv) {
  return Parser({argv + std::min(argc, 1), argv + argc}).parse(argc, argv);
}

}  // namespace clino::app

#include "app/man_page.hpp"

#include <fmt/ranges.h>

#include "app/commands.hpp"
#include "clino/clino.hpp"

namespace clino::app {
namespace {

// Escapes text for roff, which would otherwise print hyphens and apostrophes as typographic
// characters that a shell does not accept.
std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text) {
    switch (letter) {
      case '-': escaped += "\\-"; break;
      case '\'': escaped += "\\(aq"; break;
      case '\\': escaped += "\\e"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

// Returns a sentence that lists the commands to which the option applies. Returns "" if every
// product takes the option; stats then takes it too, unless it concerns the output raster.
std::string applicable_commands_note(const OptionDescription& option) {
  if (option.commands.empty() || option.commands.size() >= products().size()) return "";
  return fmt::format(". For {}", fmt::join(option.commands, ", "));
}

std::string options_section() {
  std::vector<OptionDescription> options = option_descriptions();
  options.insert(options.end(), {quiet_option(), json_option()});
  std::string section;
  std::string heading;
  for (const OptionDescription& option : options) {
    if (option.heading != heading) section += ".SS " + roff(heading = option.heading) + "\n";
    section +=
        fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}.\n",
                    roff((option.name == "quiet" ? "-q, --" : "--") + option.name),
                    roff(option.value), roff(help_of(option) + applicable_commands_note(option)));
  }
  return section;
}

}  // namespace

std::string man_page() {
  std::string commands_section;
  for (const Command& command : commands()) {
    const std::string first_words = fmt::format(" ({})", fmt::join(command.first_words, ", "));
    commands_section +=
        fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}.\n", command.name, roff(command.operands),
                    roff(command.summary + (command.first_words.empty() ? "" : first_words)));
  }
  return fmt::format(R"(.TH CLINO 1 "" "clino {}" "User Commands"
.nh
.ad l
.SH NAME
clino \- {}
.SH SYNOPSIS
\fBclino\fR \fICOMMAND\fR [\fIOPERAND\fR...] [\fIOPTION\fR...]
.SH DESCRIPTION
{}.
{}.
.SH COMMANDS
{}.SH OPTIONS
{}.SH EXAMPLES
.nf
{}
.fi
.SH EXIT STATUS
{}
.SH SEE ALSO
\fBgdaldem\fR(1), and the manual in the docs folder of the source.
)",
                     version(), roff(program_summary), roff(input_help), roff(output_help),
                     commands_section, options_section(), roff(examples), roff(exit_statuses));
}

}  // namespace clino::app

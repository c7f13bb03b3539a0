#include "app/completion.hpp"

#include <fmt/ranges.h>

#include "app/commands.hpp"

namespace clino::app {
namespace {

bool takes_file(const OptionDescription& option) {
  return option.value.starts_with("FILE");
}

std::string words_for(const OptionDescription& option) {
  return fmt::format("{}", fmt::join(literal_values_of(option), " "));
}

std::string with_backslashes(std::string_view text, std::string_view before) {
  std::string escaped;
  for (const char letter : text) {
    if (before.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

// Quotes the text in a form that both zsh and fish accept.
std::string in_double_quotes(std::string_view text) {
  return '"' + with_backslashes(text, "\"$\\") + '"';
}

std::string zsh_spec(const OptionDescription& option) {
  std::string spec =
      fmt::format("{}--{}{}[{}]", option.repeats ? "*" : "", option.name,
                  option.value.empty() ? "" : "=", with_backslashes(option.help, "[]:"));
  if (!option.value.empty()) {
    const std::string words = words_for(option);
    const std::string action = words.empty() ? " " : "(" + words + ")";
    spec += fmt::format(":{}:{}", with_backslashes(option.value, ":"),
                        takes_file(option) ? "_files" : action);
  }
  return in_double_quotes(spec);
}

}  // namespace

std::string bash_completion() {
  std::string names;
  std::string of_commands;
  for (const Command& command : commands()) {
    names += command.name + " ";
    std::string flags;
    for (const OptionDescription& option : command.options) flags += "--" + option.name + " ";
    of_commands += fmt::format("    {}) flags='{}--help' first='{}' ;;\n", command.name, flags,
                               fmt::join(command.first_words, " "));
  }
  std::string of_values;
  for (const OptionDescription& option : option_descriptions()) {
    if (!option.value.empty() && !takes_file(option))
      of_values += fmt::format("    --{}) words='{}' ;;\n", option.name, words_for(option));
  }
  return fmt::format(R"sh(_clino() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD - 1]}} flags='' first='' words
  # bash splits --units=percent at the sign.
  if [[ $word == = ]]; then word=''; elif [[ $before == = ]]; then before=${{COMP_WORDS[COMP_CWORD - 2]}}; fi
  case ${{COMP_WORDS[1]}} in
{}  esac
  case $before in
{}    *)
      if ((COMP_CWORD == 1)); then words='{}--help --version'
      elif [[ $word == -* ]]; then words=$flags
      elif ((COMP_CWORD == 2)) && [[ -n $first ]]; then words=$first
      else compopt -o default; return
      fi ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -F _clino clino
)sh",
                     of_commands, of_values, names);
}

std::string zsh_completion() {
  std::string names;
  std::string of_commands;
  for (const Command& command : commands()) {
    names += "    " + in_double_quotes(command.name + ":" + command.summary) + "\n";
    of_commands += fmt::format("    {}) _arguments -S", command.name);
    for (const OptionDescription& option : command.options)
      of_commands += " \\\n      " + zsh_spec(option);
    if (!command.first_words.empty())
      of_commands += fmt::format(" '1: :({})'", fmt::join(command.first_words, " "));
    of_commands += " '*:file:_files' ;;\n";
  }
  return fmt::format(R"sh(#compdef clino
_clino() {{
  local -a names=(
{}  )
  if ((CURRENT == 2)); then _describe command names; return; fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
# Found on fpath, this file is the function; sourced, it only declares it.
if [[ $funcstack[1] == _clino ]]; then _clino "$@"; else compdef _clino clino; fi
)sh",
                     names, of_commands);
}

std::string fish_completion() {
  std::string script;
  for (const Command& command : commands()) {
    script += fmt::format("complete -c clino -n __fish_use_subcommand -f -a {} -d {}\n",
                          command.name, in_double_quotes(command.summary));
    const std::string within =
        fmt::format("complete -c clino -n 'contains -- {} (commandline -opc)[2]'", command.name);
    if (!command.first_words.empty()) {
      script += fmt::format("{} -n 'test (count (commandline -opc)) = 2' -f -a '{}'\n", within,
                            fmt::join(command.first_words, " "));
    }
    for (const OptionDescription& option : command.options) {
      script += fmt::format("{} -l {} -d {}", within, option.name, in_double_quotes(option.help));
      if (!option.value.empty())
        script += takes_file(option) ? " -r -F" : " -x -a '" + words_for(option) + "'";
      script += '\n';
    }
  }
  return script;
}

}  // namespace clino::app

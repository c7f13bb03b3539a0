#pragma once

// What the command says, to people and to scripts.

#include <string>

#include "clino/clino.hpp"

namespace clino::app {

// A name may come from a file, and must not steer the terminal. Control characters become "?".
std::string printable(std::string_view text);

// On stderr, with any bad tiles.
void print_warnings(const Report& report);

std::string summary(const Report& report);
std::string check_line(const Report& report);
std::string device_list(const Devices& devices);

std::string commands_json();
std::string devices_json(const Devices& devices);
std::string error_json(const std::string& sentence, const Report* partial);

}  // namespace clino::app

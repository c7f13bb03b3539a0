#pragma once

// What the command says, to people and to scripts.

#include <string>

#include <nlohmann/json_fwd.hpp>

#include "clino/clino.hpp"

namespace clino::app {

// A name may come from a file, and must not steer the terminal. Control characters become "?".
std::string printable(std::string_view text);

std::string summary(const Report& report);
std::string check_line(const Report& report);
std::string device_list(const Devices& devices);

std::string commands_json();
std::string devices_json(const Devices& devices);

nlohmann::ordered_json json_of(const Error& error);
std::string json_line(const nlohmann::ordered_json& json);
std::string error_json(const Error& error, const Report* partial);

}  // namespace clino::app

#pragma once

// The command's messages, as text for people and as JSON for scripts.

#include <string>

#include <nlohmann/json_fwd.hpp>

#include "clino/clino.hpp"

namespace clino::app {

// Replaces control characters with "?". A name may come from an input file, and must not be able to
// send escape sequences to the terminal.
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

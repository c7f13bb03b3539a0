#pragma once

// What the command says, to people and to scripts.

#include <string>

#include "app/arguments.hpp"
#include "clino/clino.hpp"

namespace clino::app {

std::string summary(const Arguments& arguments, const Report& report);
std::string check_line(const Arguments& arguments, const CheckResult& check);
std::string device_list(const Devices& devices);

std::string report_json(const Arguments& arguments, const Report& report);
std::string devices_json(const Devices& devices);
std::string error_json(const std::string& sentence);

}  // namespace clino::app

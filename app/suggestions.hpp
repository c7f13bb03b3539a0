#pragma once

#include <string>
#include <vector>

namespace clino::app {

// "; did you mean X?" for the known word that is a slip or two from this one; else empty.
std::string did_you_mean(const std::string& word, const std::vector<std::string>& known);

// The end of a sentence that names clino's own option for one of gdaldem's flags; else empty.
std::string instead_of_gdaldem_flag(const std::string& flag);

}  // namespace clino::app

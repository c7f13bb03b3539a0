#pragma once

#include <string>
#include <vector>

namespace clino::app {

// Returns "; did you mean X?", where X is the closest known word within an edit or two of `word`.
// Returns "" if none is that close.
std::string did_you_mean(const std::string& word, const std::vector<std::string>& known);

// If `flag` is one of gdaldem's, returns the end of a sentence that names clino's equivalent.
// Otherwise returns "".
std::string instead_of_gdaldem_flag(const std::string& flag);

}  // namespace clino::app

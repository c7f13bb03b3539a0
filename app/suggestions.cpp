#include "app/suggestions.hpp"

#include <algorithm>
#include <map>

namespace clino::app {
namespace {

std::string plain_spelling(const std::string& word) {
  std::string plain;
  for (const unsigned char c : word.substr(0, 64)) {
    if (c != '-' && c != '_') plain += static_cast<char>(std::tolower(c));
  }
  return plain;
}

// Returns the edit distance (optimal string alignment): the number of letters inserted, deleted,
// substituted or swapped with a neighbour.
std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::vector<std::size_t>> slips(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& here = slips[i][j] = std::max(i, j);
      if (i == 0 || j == 0) continue;
      here = std::min({slips[i - 1][j] + 1, slips[i][j - 1] + 1,
                       slips[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        here = std::min(here, slips[i - 2][j - 2] + 1);
    }
  }
  return slips.back().back();
}

}  // namespace

std::string did_you_mean(const std::string& word, const std::vector<std::string>& known) {
  const std::string typed = plain_spelling(word);
  std::string best;
  std::size_t fewest = typed.size() < 3 ? 1 : typed.size() < 6 ? 2 : 3;
  for (const std::string& one : known) {
    const std::string plain = plain_spelling(one);
    const bool is_part =
        typed.size() >= 4 && plain != typed && plain.find(typed) != std::string::npos;
    const std::size_t slips = is_part ? 1 : edit_distance(typed, plain);
    if (slips >= fewest) continue;
    fewest = slips;
    best = one;
  }
  return best.empty() ? "" : "; did you mean " + best + "?";
}

std::string instead_of_gdaldem_flag(const std::string& flag) {
  const char* const by_crs = "distances from the CRS, or else --z-unit or --cell-size";
  const char* const only_there = "it only in clino gdaldem";
  const std::map<std::string, const char*> instead{{"of", "--format"},
                                                   {"f", "--format"},
                                                   {"co", "--co"},
                                                   {"b", "--band"},
                                                   {"p", "--units percent"},
                                                   {"alg", "--method"},
                                                   {"computeedges", "--edges extrapolate"},
                                                   {"az", "--azimuth"},
                                                   {"alt", "--altitude"},
                                                   {"z", "--exaggeration or --z-factor"},
                                                   {"s", by_crs},
                                                   {"scale", by_crs},
                                                   {"xscale", by_crs},
                                                   {"yscale", by_crs},
                                                   {"combined", only_there},
                                                   {"igor", only_there},
                                                   {"trigonometric", only_there},
                                                   {"zeroforflat", only_there}};
  const auto found = instead.find(plain_spelling(flag));
  return found == instead.end()
             ? ""
             : std::string("; that is gdaldem's, and clino has ") + found->second + ".";
}

}  // namespace clino::app

#pragma once

#include <string>

#include "clino/compare.hpp"

namespace clino {

// See compare(). It runs within the caller's session.
Comparison compare_paths(const std::string& a, const std::string& b, double tolerance, int threads,
                         const Progress& progress);

}  // namespace clino

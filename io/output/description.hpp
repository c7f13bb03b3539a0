#pragma once

#include <map>
#include <string>

#include "io/georeference.hpp"

namespace clino {

inline constexpr float output_nodata = -9999;

// All that an output says about itself.
struct Description {
  Georeference place;
  std::string band_name;
  std::string unit;
  std::map<std::string, std::string> metadata;
};

}  // namespace clino

#pragma once

#include <string>
#include <vector>

#include "clino/options.hpp"

namespace clino {

struct StoredBand {
  std::string path;  // of its file, or of its variable as a subdataset
  int number = 1;
  std::string name;  // of its variable, or the name that it would have as one
};

struct BandPairs {
  std::vector<std::pair<StoredBand, StoredBand>> all;
  std::string mismatch;  // a sentence, if some band has no partner
};

// Pairs the bands of two files for a comparison, in order. The bands of a netCDF file or a Zarr
// store with several variables are those variables. They have no order, so they are paired by name.
BandPairs paired_bands(const std::string& a, const std::string& b, const Progress& keep_going);

}  // namespace clino

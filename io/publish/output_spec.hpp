#pragma once

#include <map>
#include <string>

#include "io/publish/scratch_folder.hpp"

namespace clino {

// All that a commit must know of an output before it is made.
struct OutputSpec {
  std::string path;
  bool overwrite = false;

  std::string driver;                          // GDAL's; empty for text that clino writes itself
  std::map<std::string, std::string> options;  // the driver's, with keys in upper case
  bool is_raster = false;

  // In a format that holds layers. By default, the layer is named as the file is.
  std::string layer;

  // Set for a table whose `layer` is named, and that goes into an existing database as one more
  // layer, beside the others. That database may be an input.
  bool joins_layers = false;

  IfBusy if_busy = IfBusy::refuse;
};

}  // namespace clino

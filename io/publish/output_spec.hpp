#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/publish/scratch_folder.hpp"

namespace clino {

// Everything that a Commit must know about an output before the output is built.
struct OutputSpec {
  std::string path;
  bool overwrite = false;

  std::string driver;                          // GDAL driver; empty for text that clino writes
  std::map<std::string, std::string> options;  // creation options, with keys in upper case
  bool is_raster = false;

  // The layer's name, in a format that holds layers. If empty, the layer is named after the file.
  std::string layer;
  std::vector<std::string> variables;  // a stack's, which replace any of the same names

  // True for a table that is added to an existing database as the layer `layer`, keeping the other
  // layers. That database may be an input.
  bool joins_layers = false;
  bool is_report = false;  // if so, --report-layer can give its layer another name

  IfBusy if_busy = IfBusy::refuse;
};

}  // namespace clino

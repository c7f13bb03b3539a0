#pragma once

// Files that hold several layers: a GeoPackage, a SQLite database, a workbook, a netCDF file.

#include "io/publish/store.hpp"

namespace clino {

struct Layers {
  std::string driver;
  std::vector<std::string> tables;   // with or without geometry
  std::vector<std::string> rasters;  // raster tables, or a netCDF file's variables
};

// Whether a file of that name may have layers, judged by its extension.
bool may_hold_layers(const std::string& filename);

// Lists the layers of an existing file. The result is empty if its format has no layers. Throws
// OutputError if they cannot be listed, as when another program has locked the file.
Layers layers_in(const Location& file);

// Whether two names refer to the same layer. A format may have truncated a name, or changed its
// case or punctuation.
bool is_same_layer(const std::string& one, const std::string& other);

// Returns a Change that copies `layer` from `source` into the local `database` in one transaction,
// replacing any layer of that name. Error messages name `output`.
std::unique_ptr<Change> layer_transaction(const Path& source, const Path& database,
                                          const std::string& layer, const std::string& output);

}  // namespace clino

#pragma once

// Files that hold several layers: a GeoPackage, a SQLite database, a workbook, a netCDF file.

#include "io/publish/store.hpp"

namespace clino {

struct Layers {
  std::string driver;
  std::vector<std::string> tables;   // with or without geometry
  std::vector<std::string> rasters;  // or variables
};

// Whether a file of that name may have layers, judged by its extension.
bool may_hold_layers(const std::string& filename);

// Of an existing file; none unless its format holds layers. Throws OutputError if they cannot be
// told, as when another program has locked the file.
Layers layers_in(const Location& file);

// Whether two names are one layer's, though a format may have cut one or changed its punctuation.
bool is_same_layer(const std::string& one, const std::string& other);

// Copies that layer of `source` into the database on a disk, in one transaction, in place of any
// layer of that name. Errors name `output`.
std::unique_ptr<Change> layer_transaction(const std::filesystem::path& source,
                                          const std::filesystem::path& database,
                                          const std::string& layer, const std::string& output);

}  // namespace clino

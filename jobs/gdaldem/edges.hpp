#pragma once

#include "core/pipeline/backend.hpp"

namespace clino::like_gdaldem {

// Returns the backend for -compute_edges. A first CPU run leaves the outermost ring and the cells
// beside voids as nodata. Each such cell is then computed again, from the 3x3 window that gdaldem
// makes up for it.
std::unique_ptr<Backend> make_edge_computing_backend();

}  // namespace clino::like_gdaldem

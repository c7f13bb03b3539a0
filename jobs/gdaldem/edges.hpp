#pragma once

#include "core/pipeline/backend.hpp"

namespace clino::like_gdaldem {

// -compute_edges. The CPU first leaves the ring, and the cells beside voids, empty. Each of those
// is then given the window that gdaldem makes up for it, and computed again.
std::unique_ptr<Backend> make_edge_computing_backend();

}  // namespace clino::like_gdaldem

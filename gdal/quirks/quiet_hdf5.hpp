#pragma once

namespace clino {

// HDF5 prints pages to stderr, even of failures that netCDF expects, on each thread that has not
// told it not to. GDAL reports what matters anyway.
void quiet_hdf5_on_this_thread();

}  // namespace clino

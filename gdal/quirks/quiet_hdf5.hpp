#pragma once

namespace clino {

// Turns off HDF5's error printing on this thread. By default HDF5 prints long traces to stderr,
// even for failures that netCDF expects. GDAL reports the errors that matter anyway.
void quiet_hdf5_on_this_thread();

}  // namespace clino

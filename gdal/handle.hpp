#pragma once

// GDAL's own declaration, for headers that are also read by code which must not see GDAL.
using GDALDatasetH = void*;
using GDALRasterBandH = void*;

#pragma once

// Repeats GDAL's handle types, for headers that are included by code which must not include GDAL.
using GDALDatasetH = void*;
using GDALRasterBandH = void*;

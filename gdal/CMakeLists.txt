add_library(clino_gdal STATIC)
clino_sources(clino_gdal . network)
target_link_libraries(clino_gdal PUBLIC clino_core GDAL::GDAL)

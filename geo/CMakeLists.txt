add_library(clino_geo STATIC)
clino_sources(clino_geo . cf distance zones)
target_link_libraries(clino_geo PUBLIC clino_core PRIVATE clino_gdal)

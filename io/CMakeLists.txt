# libtiff must be the one that GDAL links; 4.5 is the first with error handlers for each file.
pkg_check_modules(Codecs REQUIRED IMPORTED_TARGET libtiff-4>=4.5 libdeflate libzstd)
pkg_check_modules(Icu REQUIRED IMPORTED_TARGET icu-i18n icu-uc)

add_library(clino_io STATIC)
clino_sources(clino_io . gdaldem grade input output polygons preview publish report text tiff tiles zones)
target_compile_definitions(clino_io PRIVATE CLINO_DRAWING_MODULE="$<TARGET_FILE_NAME:clino_drawing>")
target_link_libraries(clino_io
  PUBLIC clino_geo PRIVATE clino_gdal PkgConfig::Codecs PkgConfig::Highway PkgConfig::Icu)
# Highway includes these files again for each instruction set, so each must be a unit of its own.
set_source_files_properties(input/height_extremes.cpp tiff/deflater.cpp tiff/predictors.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Loaded at the first preview, from beside the library; its name keeps versions apart.
add_library(clino_drawing MODULE)
clino_sources(clino_drawing preview/drawing)
set_target_properties(clino_drawing PROPERTIES OUTPUT_NAME clino-drawing-${PROJECT_VERSION})
target_link_libraries(clino_drawing PRIVATE clino_core clino_opencv)
add_dependencies(clino_io clino_drawing)

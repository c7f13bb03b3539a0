# libtiff must be the one that GDAL links; 4.5 is the first with error handlers for each file.
pkg_check_modules(Codecs REQUIRED IMPORTED_TARGET libtiff-4>=4.5 libdeflate libisal libzstd)

add_library(clino_io STATIC
  crs.cpp gdal.cpp tiff_file.cpp
  distance/lattice.cpp distance/lon_lat.cpp distance/measure.cpp distance/surface.cpp
  gdaldem/as_gdaldem.cpp
  input/band_reader.cpp input/bands.cpp input/dem.cpp input/gdal_source.cpp input/height_unit.cpp
  input/locate.cpp input/lzw.cpp input/parts.cpp input/text_dataset.cpp input/tiff_blocks.cpp
  input/raster_file.cpp input/truncation.cpp
  output/cog_skeleton.cpp output/compressor.cpp output/csv_report.cpp output/driver_copy.cpp
  output/format.cpp output/late_metadata.cpp output/output.cpp output/posix_file.cpp
  output/pyramid.cpp output/reduction.cpp output/skeleton.cpp output/staging.cpp
  output/tiff_options.cpp output/tiff_writer.cpp output/tile_encoder.cpp output/tile_sink.cpp
  picture/drawing_module.cpp picture/preview.cpp picture/samples.cpp
  text/ascii_grid.cpp text/lines.cpp text/numbers.cpp text/point_lattice.cpp text/point_table.cpp
  text/text_grid.cpp
  tiles/far_edges.cpp tiles/listing.cpp tiles/mosaic.cpp tiles/piece_source.cpp
  tiles/tile_outputs.cpp tiles/tile_set.cpp
  zones/open_zones.cpp zones/outlines.cpp zones/polygon_zones.cpp zones/raster_zones.cpp)
target_link_libraries(clino_io PUBLIC clino_core PRIVATE GDAL::GDAL PkgConfig::Codecs ${CMAKE_DL_LIBS})

# Loaded at the first preview, from beside the library; its name keeps versions apart.
add_library(clino_drawing MODULE
  picture/drawing/legend.cpp picture/drawing/map.cpp picture/drawing/palette.cpp)
set_target_properties(clino_drawing PROPERTIES OUTPUT_NAME clino-drawing-${PROJECT_VERSION})
target_link_libraries(clino_drawing PRIVATE clino_core clino_opencv)
add_dependencies(clino_io clino_drawing)
set_source_files_properties(picture/drawing_module.cpp PROPERTIES
  COMPILE_DEFINITIONS CLINO_DRAWING_MODULE="$<TARGET_FILE_NAME:clino_drawing>")

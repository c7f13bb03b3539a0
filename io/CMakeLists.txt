# libtiff must be the one that GDAL links; 4.5 is the first with error handlers for each file.
pkg_check_modules(Codecs REQUIRED IMPORTED_TARGET libtiff-4>=4.5 libdeflate libisal libzstd)

add_library(clino_io STATIC
  crs.cpp gdal.cpp tiff_file.cpp
  distance/lattice.cpp distance/lon_lat.cpp distance/measure.cpp distance/surface.cpp
  gdaldem/as_gdaldem.cpp
  input/band_reader.cpp input/bands.cpp input/dem.cpp input/gdal_source.cpp input/height_unit.cpp
  input/locate.cpp input/parts.cpp input/text_dataset.cpp input/tiff_blocks.cpp
  input/raster_file.cpp input/truncation.cpp
  output/cog_skeleton.cpp output/compressor.cpp output/csv_report.cpp output/driver_copy.cpp
  output/format.cpp output/late_metadata.cpp output/output.cpp output/posix_file.cpp
  output/pyramid.cpp output/reduction.cpp output/skeleton.cpp output/staging.cpp
  output/tiff_options.cpp output/tiff_writer.cpp output/tile_encoder.cpp output/tile_sink.cpp
  picture/legend.cpp picture/palette.cpp picture/preview.cpp picture/samples.cpp
  text/ascii_grid.cpp text/lines.cpp text/numbers.cpp text/point_lattice.cpp text/point_table.cpp
  text/text_grid.cpp
  tiles/listing.cpp tiles/mosaic.cpp tiles/piece_source.cpp tiles/tile_outputs.cpp
  tiles/tile_set.cpp
  zones/open_zones.cpp zones/outlines.cpp zones/polygon_zones.cpp zones/raster_zones.cpp)
target_link_libraries(clino_io PUBLIC clino_core PRIVATE GDAL::GDAL PkgConfig::Codecs clino_opencv)

#pragma once

#include <string>
#include <vector>

#include "clino/options.hpp"
#include "gdal/calls.hpp"

namespace clino {

struct OpenedDataset {
  Dataset dataset;
  // The path that GDAL opened, perhaps inside an archive. Empty if it cannot be reopened.
  std::string gdal_path;
  std::vector<std::string> files;  // the files behind an in-memory dataset
};

// These three functions judge by the file name alone.
bool is_archive(const std::string& path);
bool has_raster_extension(std::string name);  // an extension that DEMs usually have
// Also true for the documents and pictures that come with a download.
bool is_side_file(const std::string& name);

// Whether a GDAL raster driver recognises the file from its first bytes.
bool is_raster_file(const std::string& path);

// Lists the rasters in an archive as GDAL paths, including those in subfolders and nested archives.
// Throws InputError if the archive cannot be listed.
std::vector<std::string> rasters_in_archive(const std::string& path, const Progress& keep_going);

// Opens a path given by the user: a raster, a text grid, or an archive that holds exactly one of
// those. Throws InputError.
OpenedDataset open_dataset(const std::string& path, int threads, Warnings& warnings,
                           const Progress& keep_going);

// Wraps the caller's dataset in a VRT that clino owns. The caller's dataset must outlive it.
OpenedDataset wrap_callers_dataset(GDALDatasetH dataset);

}  // namespace clino

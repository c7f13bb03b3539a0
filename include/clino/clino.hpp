#pragma once

/// Jobs on files. Any number of threads may call these functions at once. Each throws an Error if
/// the job fails or is cancelled. None prints anything: warnings are returned in the report.

#include <string>
#include <string_view>
#include <vector>

#include "clino/devices.hpp"
#include "clino/errors.hpp"
#include "clino/input.hpp"
#include "clino/options.hpp"
#include "clino/report.hpp"

#pragma GCC visibility push(default)
namespace clino {

/// Writes the slope of a DEM to `output`, either completely or not at all. An `output` that ends
/// with a slash is a folder, which gets a file for each input tile and a VRT over those files.
Report slope_file(const Input& input, const std::string& output, const Options& options = {});

/// Like slope_file(), for any product that products() lists, such as "aspect" or "hillshade".
Report derive_file(std::string_view product, const Input& input, const std::string& output,
                   const Options& options = {});

/// Returns the slope's statistics and whatever `options.questions` asks for. Writes no raster.
Report stats(const Input& input, const Options& options = {});

/// Writes one file with a band for each of `options.output.bands`, from one read of the DEM.
Report stack_file(const Input& input, const std::string& output, const Options& options);

/// Returns the grade along each of `options.grade.lines`, and the slope across it.
Report grade(const Input& input, const Options& options);

struct ProductName {
  std::string name;
  std::string summary;
  /// The options that this product takes, spelt as on the command line without the leading dashes.
  std::vector<std::string> options;
};

std::vector<ProductName> products();

std::string_view version();

/// Of the GDAL that clino is linked with, such as "3.6.2".
std::string gdal_version();

}  // namespace clino
#pragma GCC visibility pop

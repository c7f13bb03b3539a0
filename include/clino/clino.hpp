#pragma once

/// Jobs on files. Any number of threads may call these at once. Each throws an Error if the job
/// fails or is cancelled, and prints nothing: warnings are in the report.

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

/// Writes the slope of a DEM to `output`, whole or not at all. An output that ends with a slash is
/// a folder, which gets a file for each tile of the input and a VRT over them.
Report slope_file(const Input& input, const std::string& output, const Options& options = {});

/// The same for any of products(), such as "aspect" or "hillshade".
Report derive_file(std::string_view product, const Input& input, const std::string& output,
                   const Options& options = {});

/// Answers questions about the slope, and writes no raster.
Report stats(const Input& input, const Options& options = {});

struct ProductName {
  std::string name;
  std::string summary;
  std::vector<std::string> options;  ///< its own, as the command line spells them without dashes
};

std::vector<ProductName> products();

std::string_view version();

}  // namespace clino
#pragma GCC visibility pop

#pragma once

// The files that go with an output's main file. All names are without a folder.

#include <span>
#include <vector>

#include "io/publish/output_spec.hpp"

namespace clino {

// Those that the format writes, apart from any .aux.xml. A commit checks these before the pass, and
// whatever was really written after it.
std::vector<std::string> side_files_written(const std::string& file, const OutputSpec& spec);

// Endings that follow a file's whole name, as in "dem.tif.ovr". Such a file can belong to no other,
// and a reader would take an old one for the new file's. The commonest come first.
std::span<const std::string_view> side_file_suffixes();
inline constexpr std::size_t common_side_file_suffixes = 3;

// Names with the file's stem, as in "dem.prj", that a reader of this format would look for.
std::vector<std::string> side_files_read(const std::string& file, const OutputSpec& spec);

// Whether `other`, which has the same stem as the side file, could be a file that it describes.
bool may_describe(const std::string& side_file, const std::string& other);

}  // namespace clino

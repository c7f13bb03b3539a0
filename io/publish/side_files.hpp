#pragma once

// Side files (sidecars) accompany an output's main file. All names here are bare file names, with
// no folder.

#include <span>
#include <vector>

#include "io/publish/output_spec.hpp"

namespace clino {

// Returns the side files that the format is expected to write, apart from any .aux.xml. A Commit
// checks these names before the pass, and checks the files that were really written after it.
std::vector<std::string> side_files_written(const std::string& file, const OutputSpec& spec);

// Returns the suffixes that are appended to a file's whole name, as in "dem.tif.ovr". Such a side
// file can belong to no other file, and a reader would apply a stale one to the new output. The
// commonest suffixes come first.
std::span<const std::string_view> side_file_suffixes();
inline constexpr std::size_t common_side_file_suffixes = 3;

// Returns the side files that share the file's stem, as in "dem.prj", and that a reader of this
// format would look for.
std::vector<std::string> side_files_read(const std::string& file, const OutputSpec& spec);

// Whether `side_file` could belong to `other`, a file with the same stem.
bool may_describe(const std::string& side_file, const std::string& other);

}  // namespace clino

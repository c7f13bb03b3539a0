#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/platform/path.hpp"

namespace clino {

// A snapshot of a file or folder on disk, taken when a job opened it. The numbers are all 0 if it
// did not exist. A remote file has only its path, as GDAL spells it; the job's session records
// which version was read.
struct InputFile {
  std::string path;
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::int64_t size = 0;
  std::int64_t seconds = 0;  // time of the last modification
  std::int64_t nanoseconds = 0;

  bool operator==(const InputFile&) const = default;
};

InputFile input_file(const std::string& path);

// The file that --crs names, or an empty list if the option is not a file name.
std::vector<InputFile> files_of_crs(const std::optional<std::string>& crs);

// Throws InputError if any of the files has been rewritten, replaced or removed. Device and inode
// numbers may differ between machines, so only sizes and times are compared unless `same_machine`
// is true.
void require_unchanged(const std::vector<InputFile>& files, bool same_machine = true);

// The set of files that a job reads. A file is recognised by any path that leads to it.
class InputFiles {
 public:
  InputFiles() = default;
  explicit InputFiles(std::initializer_list<std::vector<InputFile>> lists);

  // Whether `path` is an input. Also true if it lies inside a Zarr store that is an input, or is a
  // Zarr store with an input inside it.
  [[nodiscard]] bool contains(const Path& path) const;

  // Throws OutputError if contains(path), because writing `output` would then destroy an input.
  void refuse_to_destroy(const Path& path, const std::string& output) const;

  // Throws OutputError if an object in a bucket appears to be an input that is read by a web URL.
  // clino cannot derive those URLs from the bucket's name, so it compares the files instead. `size`
  // is nullopt if the server does not report it.
  void refuse_to_destroy_object(const std::string& path, std::optional<std::uint64_t> size,
                                const std::string& etag, const std::string& output) const;

  [[nodiscard]] const std::vector<InputFile>& all() const { return all_; }

 private:
  std::vector<InputFile> all_;
  std::set<std::pair<std::uint64_t, std::uint64_t>> ids_;
  std::set<std::string> objects_;                      // paths of the inputs in object storage
  std::multimap<std::string, std::string> web_files_;  // paths of web inputs, by file name
  std::set<std::pair<std::uint64_t, std::string>> web_versions_;  // sizes and ETags of web inputs
  bool has_zarr_store_ = false;  // whether an input is a folder of chunks that are not listed
};

}  // namespace clino

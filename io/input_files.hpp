#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace clino {

// A file or folder on disk, as it was when a job opened it. All zeros if there was none. A remote
// file has only its path, as GDAL spells it; the job's session knows which version was read.
struct InputFile {
  std::string path;
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::int64_t size = 0;
  std::int64_t seconds = 0;  // of its last change
  std::int64_t nanoseconds = 0;

  bool operator==(const InputFile&) const = default;
};

InputFile input_file(const std::string& path);

// The file that --crs names, if it names one.
std::vector<InputFile> files_of_crs(const std::optional<std::string>& crs);

// Throws InputError if one has been rewritten, replaced or removed. Another machine may number the
// same files differently, so only their sizes and times are compared unless `same_machine`.
void require_unchanged(const std::vector<InputFile>& files, bool same_machine = true);

// The files that a job reads, known by any path that leads to them.
class InputFiles {
 public:
  InputFiles() = default;
  explicit InputFiles(std::initializer_list<std::vector<InputFile>> lists);

  // Also if it is a part of a store that is read, or a store with an input in it.
  [[nodiscard]] bool contains(const std::filesystem::path& path) const;

  // Throws OutputError if the path is one of them.
  void refuse_to_destroy(const std::filesystem::path& path, const std::string& output) const;

  // The same for an object that may be an input under one of its web addresses, which clino cannot
  // derive from the bucket's name. `size` is nothing if the server will not tell.
  void refuse_to_destroy_object(const std::string& path, std::optional<std::uint64_t> size,
                                const std::string& etag, const std::string& output) const;

  [[nodiscard]] const std::vector<InputFile>& all() const { return all_; }

 private:
  std::vector<InputFile> all_;
  std::set<std::pair<std::uint64_t, std::uint64_t>> ids_;
  std::set<std::string> objects_;                      // the paths of those in object storage
  std::multimap<std::string, std::string> web_files_;  // their paths, by their names
  std::set<std::pair<std::uint64_t, std::string>> web_versions_;  // their sizes and ETags
  bool has_zarr_store_ = false;  // a raster that is a folder of nameless chunks
};

}  // namespace clino

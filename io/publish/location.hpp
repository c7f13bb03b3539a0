#pragma once

#include <filesystem>
#include <string>

namespace clino {

class Store;

inline constexpr std::string_view standard_output = "/vsistdout/";

// The name of an output's file, parsed once: on a disk, in object storage, or standard output.
class Location {
 public:
  // Follows symbolic links, since writing to a link means writing to what it points at. Throws
  // OutputError for a name where no file can appear whole or not at all.
  explicit Location(const std::string& name);

  // As the user spelt it, for messages and for GDAL.
  [[nodiscard]] const std::string& name() const { return name_; }

  // The same for every spelling of one file. On a disk, it is the file's absolute path.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  [[nodiscard]] std::string filename() const { return path_.filename(); }
  [[nodiscard]] const Store& store() const { return *store_; }

  // Another file in the same folder. If that is a link, the result is the link itself.
  [[nodiscard]] Location beside(const std::string& filename) const;

  // The link that the user named, if this was reached through one; otherwise the same as this.
  [[nodiscard]] Location unfollowed() const;

 private:
  Location(std::string name, std::filesystem::path path, const Store& store)
      : name_(std::move(name)), path_(std::move(path)), store_(&store) {}

  std::string name_;
  std::filesystem::path path_;
  const Store* store_ = nullptr;
  bool is_through_link_ = false;
};

}  // namespace clino

#include "io/input/subdataset.hpp"

#include <filesystem>

#include "core/platform/path.hpp"
#include "core/text.hpp"
#include "gdal/calls.hpp"
#include "gdal/network/mounts.hpp"

namespace clino {

namespace fs = std::filesystem;

DatasetName split_dataset_name(const std::string& name, const std::string& folder) {
  const auto cut = [&](std::size_t begin, std::size_t end) {
    std::string path = name.substr(begin, end - begin);
    if (!folder.empty() && !contains(path, "://")) path = Path(folder) / path;
    return DatasetName{name.substr(0, begin), path, name.substr(end)};
  };
  const auto exists = [](const DatasetName& parts) {
    std::error_code ignored;
    return fs::exists(parts.path, ignored);
  };
  DatasetName plain = cut(0, name.size());
  const std::size_t colon = name.find(':');
  if (colon == std::string::npos || name.starts_with('/') || exists(plain)) return plain;
  if (name.starts_with("vrt://")) return cut(6, std::min(name.rfind('?'), name.size()));
  if (const std::size_t open = name.find('"'), close = name.rfind('"'); open < close)
    return cut(open + 1, close);

  // Each driver orders its colon-separated fields differently, so the path is taken to be whichever
  // run of fields names an existing file.
  for (std::size_t begin = colon; begin != std::string::npos; begin = name.find(':', begin + 1)) {
    for (std::size_t end = name.size(); end > begin + 1; end = name.rfind(':', end - 1)) {
      if (DatasetName parts = cut(begin + 1, end); exists(parts)) return parts;
    }
  }
  return plain;
}

std::string remote_file_in(const std::string& name) {
  const std::string path = split_dataset_name(name).path;
  if (const auto mounted = mounted_at(path)) return mounted->address.for_gdal();
  if (const auto address = address_of(path)) return address->for_gdal();
  const std::size_t inner = path.find("/vsi", 1);
  if (!is_virtual_path(path) || inner == std::string::npos) return "";
  // The file on the server is the archive, and not what lies within it.
  std::size_t end = path.find('}', inner);
  for (const std::string_view extension : {".zip/", ".kmz/", ".tar/", ".tgz/", ".tar.gz/"}) {
    if (const std::size_t at = lowercase(path).find(extension, inner); at != std::string::npos)
      end = std::min(end, at + extension.size() - 1);
  }
  return remote_file_in(path.substr(inner, end - inner));
}

std::string file_on_disk(const std::string& name) {
  std::string path = split_dataset_name(name).path;
  if (!is_virtual_path(path)) return contains(path, "://") ? "" : path;
  if (!remote_file_in(path).empty()) return "";
  while (is_virtual_path(path)) {
    const bool part_of_file = path.starts_with("/vsisubfile/");
    const std::size_t end = part_of_file ? path.find(',') : path.find('/', 1);
    if (end == std::string::npos) return "";
    path.erase(0, end + 1);
    if (path.starts_with('{')) path = path.substr(1, path.rfind('}') - 1);
    if (path.starts_with("vsi")) path = fmt::format("/{}", path);
  }
  std::error_code ignored;
  for (Path outer = path; outer.has_relative_path(); outer = outer.parent_path()) {
    if (fs::is_regular_file(outer, ignored)) return outer;
  }
  return "";
}

}  // namespace clino

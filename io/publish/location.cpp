#include "io/publish/location.hpp"

#include "clino/errors.hpp"
#include "core/platform/file.hpp"
#include "core/platform/file_system.hpp"
#include "core/text.hpp"
#include "gdal/calls.hpp"
#include "gdal/network/address.hpp"
#include "gdal/quirks/quirks.hpp"
#include "io/publish/store.hpp"

namespace clino {
namespace {

namespace fs = std::filesystem;

// Returns the absolute path, with every symbolic link among its folders resolved. The file itself
// need not exist.
Path in_real_folder(const Path& path, const std::string& name) {
  std::error_code error;
  const Path absolute = absolute_path(path, error);
  const Path folder = error ? "" : weakly_canonical_path(absolute.parent_path(), error);
  if (error) fail_to_write(name, error);
  return folder / path.filename();
}

}  // namespace

Location::Location(const std::string& name)
    : name_(Path(name)), path_(name), store_(&disk_store()) {
  if (name == standard_output) {
    path_ /= "stdout";
    store_ = &pipe_store();
    return;
  }
  if (const std::optional<Address> address = address_of(name_)) {
    if (address->is_web() || address->key.size() < 2 || address->key.ends_with('/')) {
      throw OutputError(fmt::format(
          "Cannot write {}; name a file on a disk, or an object under s3://, gs:// or az://.",
          without_secrets(address->root_as_given + address->key)));
    }
    if (address->root.starts_with("/vsiaz/") && !uploads_to_azure_whole)
      throw OutputError(
          fmt::format("Cannot write {} whole or not at all with a GDAL before 3.10.", name));
    path_ = address->root + address->normal_key();
    store_ = &bucket_store();
    return;
  }
  if (name.empty() || is_virtual_path(name)) {
    throw OutputError(fmt::format(
        "Cannot write \"{}\" whole or not at all; name a file on a disk, or in object storage.",
        without_secrets(name.substr(0, name.find('?')))));
  }
  std::error_code error;
  for (int links = 0; fs::is_symlink(path_, error); ++links) {
    path_ = path_.parent_path() / Path(fs::read_symlink(path_, error));
    if (error || links > 40) fail_to_write(name, ELOOP);
    is_through_link_ = true;
  }
  path_ = in_real_folder(path_, name);
}

Location Location::beside(const std::string& filename) const {
  Path path = path_.parent_path() / filename;
  std::string name =
      is_through_link_ ? path.string() : name_.substr(0, name_.rfind('/') + 1) + filename;
  return {std::move(name), std::move(path), *store_};
}

Location Location::unfollowed() const {
  return is_through_link_ ? Location(name_, in_real_folder(name_, name_), *store_) : *this;
}

}  // namespace clino

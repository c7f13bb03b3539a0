#pragma once

// The names of files that are on a web server or in object storage.

#include <optional>
#include <string>

namespace clino {

// "https://user:password@host/a/dem.tif?signature", "s3://bucket/a/dem.tif",
// "/vsis3/bucket/a/dem.tif"
struct Address {
  std::string root;   // as GDAL spells it: "/vsicurl/https://user:password@host", "/vsis3/bucket"
  std::string key;    // "/a/dem.tif"
  std::string query;  // "?signature"
  std::string root_as_given;

  [[nodiscard]] std::string for_gdal() const { return root + key + query; }
  [[nodiscard]] bool is_web() const { return root.starts_with("/vsicurl/"); }
};

std::optional<Address> address_of(const std::string& path);

inline bool is_remote(const std::string& path) {
  return address_of(path).has_value();
}

// With the password and the query taken out of every URL in it.
std::string without_secrets(const std::string& text);

}  // namespace clino

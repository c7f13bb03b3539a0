#pragma once

// The names of files that are on a web server or in object storage.

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace clino {

// "https://user:password@host/a/dem.tif?signature", "s3://bucket/a/dem.tif",
// "/vsis3/bucket/a/dem.tif"
struct Address {
  std::string root;   // as GDAL spells it: "/vsicurl/https://user:password@host", "/vsis3/bucket"
  std::string key;    // "/a/dem.tif"
  std::string query;  // "?signature", with any "#fragment"
  std::string root_as_given;

  // From GDAL's "/vsicurl?useragent=a&url=...", apart from the URL. The keys are in lower case.
  std::map<std::string, std::string> options;

  // Of a file on the web. A fragment is no part of a request, so it is left out.
  [[nodiscard]] std::string url() const;

  // The same for every spelling that differs only in its scheme or its fragment.
  [[nodiscard]] std::string for_gdal() const;

  [[nodiscard]] bool is_web() const { return root.starts_with("/vsicurl/"); }

  // The key as a server reads it: without "." and "..", and on the web, with "%20" decoded.
  [[nodiscard]] std::string normal_key() const;
};

std::optional<Address> address_of(const std::string& path);

inline bool is_remote(const std::string& path) {
  return address_of(path).has_value();
}

// The query and the password of a name, as they are spelt there. A query may hold spaces, so it
// cannot be told from the rest of a sentence without knowing the name.
std::vector<std::string> secrets_in(const std::string& name);

// With the password and the query taken out of every URL in it.
std::string without_secrets(const std::string& text);

}  // namespace clino

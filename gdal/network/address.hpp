#pragma once

// The names of files that are on a web server or in object storage.

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace clino {

// A parsed remote name, such as "https://user:password@host/a/dem.tif?signature",
// "s3://bucket/a/dem.tif" or "/vsis3/bucket/a/dem.tif".
struct Address {
  std::string root;   // as GDAL spells it: "/vsicurl/https://user:password@host", "/vsis3/bucket"
  std::string key;    // "/a/dem.tif"
  std::string query;  // "?signature", with any "#fragment"
  std::string root_as_given;

  // The options of a name like "/vsicurl?useragent=a&url=...", except `url`. Keys are lower case.
  std::map<std::string, std::string> options;

  // Returns the URL to request; only valid if is_web(). A fragment is not sent, so it is left out.
  [[nodiscard]] std::string url() const;

  // Returns GDAL's spelling of the name. Names that differ only in their prefix ("s3://" or
  // "/vsis3/", say) or their fragment give the same result.
  [[nodiscard]] std::string for_gdal() const;

  [[nodiscard]] bool is_web() const { return root.starts_with("/vsicurl/"); }

  // The key as a server reads it: without "." and "..", and on the web, with "%20" decoded.
  [[nodiscard]] std::string normal_key() const;
};

// Parses a remote name. Returns nullopt for any other path, and for URLs that are left to GDAL: web
// services, and those that it must sign for the Planetary Computer.
std::optional<Address> address_of(const std::string& path);

inline bool is_remote(const std::string& path) {
  return address_of(path).has_value();
}

// Returns the query and the "user:password@" of a name, exactly as spelt there. A query may contain
// spaces, so it can be found in a message only by searching for its exact text.
std::vector<std::string> secrets_in(const std::string& name);

// Returns `text` with the password and the query removed from every URL in it.
std::string without_secrets(const std::string& text);

}  // namespace clino

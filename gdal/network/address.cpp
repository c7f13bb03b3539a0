#include "gdal/network/address.hpp"

#include <array>

#include "core/platform/path.hpp"
#include "core/text.hpp"
#include "gdal/calls.hpp"

namespace clino {
namespace {

// Equivalent prefixes for a remote name. The last of each group is the one given to GDAL.
using Spellings = std::array<std::string_view, 3>;

constexpr std::array<Spellings, 5> spellings{
    {{"http://", "/vsicurl_streaming/http://", "/vsicurl/http://"},
     {"https://", "/vsicurl_streaming/https://", "/vsicurl/https://"},
     {"s3://", "/vsis3_streaming/", "/vsis3/"},
     {"gs://", "/vsigs_streaming/", "/vsigs/"},
     {"az://", "/vsiaz_streaming/", "/vsiaz/"}}};

// Returns the position just past a URL's "user:password@", or `host` if it has none. `host` is the
// position after "://", and the URL ends at `end`.
std::size_t end_of_password(std::string_view text, std::size_t host, std::size_t end) {
  const std::string_view authority = text.substr(host, std::min(text.find('/', host), end) - host);
  return host + (authority.rfind('@') + 1);
}

constexpr std::string_view web_prefix = "/vsicurl/";
constexpr std::string_view options_prefix = "/vsicurl?";

using GdalText = std::unique_ptr<char, Closer<VSIFree>>;

std::string url_decoded(const std::string& text) {
  return GdalText(CPLUnescapeString(text.c_str(), nullptr, CPLES_URL)).get();
}

// GDAL's own encoding leaves a plus sign, which its decoding then takes for a space.
std::string url_encoded(const std::string& text) {
  return CPLString(GdalText(CPLEscapeString(text.c_str(), -1, CPLES_URL)).get())
      .replaceAll('+', "%2B");
}

std::optional<Address> address_with_options(const std::string& path) {
  std::map<std::string, std::string> options;
  for (const std::string& pair :
       take_strings(CSLTokenizeString2(path.c_str() + options_prefix.size(), "&", 0))) {
    const std::string plain = url_decoded(pair);
    const std::size_t equals = plain.find('=');
    options[lowercase(plain.substr(0, equals))] = plain.substr(equals + 1);
  }
  const auto url = options.extract("url");
  // Only GDAL can sign a URL for the Planetary Computer.
  if (!url || !lowercase(url.mapped()).starts_with("http") || options.contains("pc_url_signing"))
    return std::nullopt;
  std::optional<Address> address = address_of(url.mapped());
  if (address) address->options = std::move(options);
  return address;
}

}  // namespace

std::string Address::url() const {
  return root.substr(web_prefix.size()) + key + query.substr(0, query.find('#'));
}

std::string Address::for_gdal() const {
  if (options.empty()) return root + key + query.substr(0, query.find('#'));
  std::string name(options_prefix);
  for (const auto& [option, value] : options)
    name += fmt::format("{}={}&", url_encoded(option), url_encoded(value));
  return name + "url=" + url_encoded(url());
}

std::string Address::normal_key() const {
  return Path(is_web() ? url_decoded(key) : key).lexically_normal();
}

std::optional<Address> address_of(const std::string& path) {
  if (path.starts_with(options_prefix)) return address_with_options(path);
  const std::string start = lowercase(std::string_view(path).substr(0, 32));
  for (const Spellings& all : spellings) {
    const auto* given = std::ranges::find_if(all, [&](auto one) { return start.starts_with(one); });
    if (given == all.end()) continue;
    const bool is_web = all.front().starts_with("http");
    const std::size_t query =
        is_web ? std::min(path.find_first_of("?#"), path.size()) : path.size();
    // GDAL's drivers for web services recognise the URL itself, so it must reach them unchanged.
    if (contains(lowercase(path.substr(query)), "service=")) break;
    const std::size_t key = std::min(path.find('/', given->size()), query);
    return Address{fmt::format("{}{}", all.back(), path.substr(given->size(), key - given->size())),
                   path.substr(key, query - key), path.substr(query), path.substr(0, key)};
  }
  return std::nullopt;
}

std::vector<std::string> secrets_in(const std::string& name) {
  std::vector<std::string> secrets;
  const std::size_t scheme = name.find("://");
  const std::size_t start = std::min(scheme, name.find("/vsicurl"));
  if (start == std::string::npos) return secrets;
  const std::size_t query = std::min(name.find('?', start), name.size());
  if (query + 1 < name.size()) secrets.push_back(name.substr(query));
  if (scheme >= query) return secrets;
  const std::size_t host = scheme + 3;
  if (const std::size_t end = end_of_password(name, host, name.size()); end > host)
    secrets.push_back(name.substr(host, end - host));
  return secrets;
}

std::string without_secrets(const std::string& text) {
  std::string clean = text;
  for (const std::string_view mark : {"http://", "https://", "ftp://", "/vsicurl?"}) {
    for (std::size_t at = 0; (at = lowercase(clean).find(mark, at)) != std::string::npos; ++at) {
      const std::size_t host = at + mark.size();
      std::size_t end = std::min(clean.find_first_of(" \"\n", host), clean.size());
      while (end > host && contains(".,;:)'", clean.substr(end - 1, 1))) --end;
      if (const std::size_t query = clean.find_first_of("?#", at); query < end) {
        clean.erase(query, end - query);
        end = query;
      }
      if (host < end) clean.erase(host, end_of_password(clean, host, end) - host);
    }
  }
  return clean;
}

}  // namespace clino

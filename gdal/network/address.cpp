#include "gdal/network/address.hpp"

#include <array>

#include "core/text.hpp"

namespace clino {

std::optional<Address> address_of(const std::string& path) {
  using Spelling = std::pair<std::string_view, std::string_view>;
  constexpr std::array<Spelling, 5> schemes{{{"http://", "/vsicurl/http://"},
                                             {"https://", "/vsicurl/https://"},
                                             {"s3://", "/vsis3/"},
                                             {"gs://", "/vsigs/"},
                                             {"az://", "/vsiaz/"}}};
  for (const auto& [scheme, prefix] : schemes) {
    const std::string_view given = path.starts_with(scheme) ? scheme : prefix;
    if (!path.starts_with(given)) continue;
    const bool is_web = scheme.starts_with("http");
    const std::size_t query = is_web ? std::min(path.find('?'), path.size()) : path.size();
    // GDAL's drivers for web services go by the URL itself.
    if (contains(lowercase(path.substr(query)), "service=")) break;
    const std::size_t key = std::min(path.find('/', given.size()), query);
    return Address{fmt::format("{}{}", prefix, path.substr(given.size(), key - given.size())),
                   path.substr(key, query - key), path.substr(query), path.substr(0, key)};
  }
  return std::nullopt;
}

std::string without_secrets(const std::string& text) {
  std::string clean = text;
  for (const std::string_view mark : {"http://", "https://", "ftp://", "/vsicurl?"}) {
    for (std::size_t at = clean.find(mark); at != std::string::npos;
         at = clean.find(mark, at + 1)) {
      const std::size_t host = at + mark.size();
      std::size_t end = std::min(clean.find_first_of(" \"\n", host), clean.size());
      while (end > host && contains(".,;:)'", clean.substr(end - 1, 1))) --end;
      if (const std::size_t query = clean.find('?', at); query < end) {
        clean.erase(query, end - query);
        end = query;
      }
      const std::size_t password_end = clean.rfind('@', std::min(clean.find('/', host), end));
      if (password_end != std::string::npos && password_end >= host)
        clean.erase(host, password_end + 1 - host);
    }
  }
  return clean;
}

}  // namespace clino

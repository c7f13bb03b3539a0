#include "geo/cf/attributes.hpp"

#include <charconv>

#include "core/text.hpp"
#include "gdal/calls.hpp"

namespace clino {

Attributes::Attributes(const std::map<std::string, std::string>& items) {
  for (const auto& [name, value] : items) items_.emplace(lowercase(name), trimmed(value));
}

std::string Attributes::text(std::initializer_list<const char*> names) const {
  for (const char* name : names) {
    const auto found = items_.find(lowercase(name));
    if (found != items_.end() && !found->second.empty()) return found->second;
  }
  return "";
}

std::vector<double> Attributes::numbers(const char* name) const {
  std::vector<double> all;
  for (const std::string& word :
       take_strings(CSLTokenizeString2(text(name).c_str(), " ,{}[]()", 0))) {
    if (std::from_chars(word.data(), word.data() + word.size(), all.emplace_back()).ec !=
        std::errc())
      return {};
  }
  return all;
}

std::optional<double> Attributes::number(const char* name) const {
  const std::vector<double> all = numbers(name);
  return all.empty() ? std::nullopt : std::optional(all.front());
}

}  // namespace clino

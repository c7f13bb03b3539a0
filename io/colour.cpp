#include "io/colour.hpp"

#include <charconv>
#include <map>

#include "clino/errors.hpp"
#include "core/text.hpp"

namespace clino {

std::optional<Colour> colour_named(const std::string& name) {
  // The names and values are those of CSS.
  const std::map<std::string, unsigned> known{
      {"black", 0x000000}, {"blue", 0x0000FF},    {"brown", 0xA52A2A},  {"cyan", 0x00FFFF},
      {"gold", 0xFFD700},  {"gray", 0x808080},    {"green", 0x008000},  {"grey", 0x808080},
      {"lime", 0x00FF00},  {"magenta", 0xFF00FF}, {"maroon", 0x800000}, {"navy", 0x000080},
      {"olive", 0x808000}, {"orange", 0xFFA500},  {"pink", 0xFFC0CB},   {"purple", 0x800080},
      {"red", 0xFF0000},   {"silver", 0xC0C0C0},  {"teal", 0x008080},   {"violet", 0xEE82EE},
      {"white", 0xFFFFFF}, {"yellow", 0xFFFF00}};
  std::string text = lowercase(name);
  if (text == "none") return std::nullopt;
  if (text.size() == 4 && text[0] == '#')
    text = {'#', text[1], text[1], text[2], text[2], text[3], text[3]};
  unsigned rgb = 0;
  if (const auto found = known.find(text); found != known.end()) {
    rgb = found->second;
  } else if (text.size() != 7 || text[0] != '#' ||
             std::from_chars(&text[1], &text[7], rgb, 16).ptr != &text[7]) {
    throw UsageError(
        fmt::format(
            "--colors takes none, names such as yellow, or codes such as #f08c28, not \"{}\".",
            name),
        "colors");
  }
  return Colour{static_cast<std::uint8_t>(rgb >> 16), static_cast<std::uint8_t>(rgb >> 8),
                static_cast<std::uint8_t>(rgb)};
}

}  // namespace clino

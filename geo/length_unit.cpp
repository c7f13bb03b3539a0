#include "geo/length_unit.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <regex>

#include "core/text.hpp"

namespace clino {
namespace {

struct KnownUnit {
  const char* name;
  double metres;
  std::string_view spellings;  // letters only, each between spaces
};

constexpr std::array known_units{
    KnownUnit{"m", 1,
              " m meter meters metre metres metri metros mtr masl mamsl mahd mod maod mnap gpm "},
    KnownUnit{"dm", 0.1, " dm decimeter decimeters decimetre decimetres "},
    KnownUnit{"cm", 0.01, " cm centimeter centimeters centimetre centimetres "},
    KnownUnit{"mm", 0.001, " mm millimeter millimeters millimetre millimetres "},
    KnownUnit{"km", 1000, " km kilometer kilometers kilometre kilometres "},
    KnownUnit{"ft", 0.3048,
              " ft foot feet ift intlft ftintl footintl intlfeet internationalfoot"
              " internationalfeet footinternational "},
    KnownUnit{"us-ft", 1200.0 / 3937,
              " usft ftus sft usfoot usfeet footus feetus ussurveyfoot ussurveyfeet ussurveyft"
              " surveyfoot surveyfeet surveyft "},
    KnownUnit{"in", 0.0254, " in inch inches "},
    KnownUnit{"yd", 0.9144, " yd yard yards "},
    KnownUnit{"fathom", 1.8288, " fath fathom fathoms "},
    KnownUnit{"mi", 1609.344, " mi mile miles statutemile statutemiles "},
    KnownUnit{"nmi", 1852, " nmi nmile nauticalmile nauticalmiles "},
};

constexpr double standard_gravity = 9.80665;

std::optional<LengthUnit> unit_spelt(const std::string& letters) {
  for (const KnownUnit& unit : known_units) {
    if (contains(unit.spellings, ' ' + letters + ' ')) return LengthUnit{unit.name, unit.metres};
  }
  return std::nullopt;
}

bool is_geopotential(std::string words) {
  std::erase_if(words, [](char c) { return contains(" *^.{}", {&c, 1}); });
  return is_one_of(words, {"m2s-2", "m2/s2", "m+2s-2", "jkg-1", "j/kg", "m²s⁻²", "m²/s²"});
}

// Whether the text scales a unit or derives another from it, as "m/10", "feet x 100", "tenths of a
// metre" and "m s-1" do. The year of a datum, as in "feet NAVD 88", does not count.
bool has_arithmetic(const std::string& words) {
  static const std::regex signs(
      R"([/*^%]|²|³|×|(^|[^a-z0-9])x?(\d|10+|\d*\.\d+|\de-?\d+)($|[^0-9])|\b(m|ft)\d|)"
      R"(\b(per|square|cubic|tens?|(ten|hundred|thousand)(ths?|s)|scaled)\b)");
  return std::regex_search(words, signs);
}

// Splits lower-case text into its runs of letters.
std::vector<std::string> words_in(const std::string& text) {
  std::vector<std::string> words(1);
  for (const char c : text) {
    if (c >= 'a' && c <= 'z') {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

}  // namespace

LengthUnit length_unit_of(const std::string& name, double metres) {
  for (const KnownUnit& unit : known_units) {
    if (std::abs(metres / unit.metres - 1) < 1e-9) return {unit.name, unit.metres};
  }
  return {name, metres};
}

std::optional<LengthUnit> parse_length_unit(const std::string& words) {
  const std::string text = lowercase(trimmed(words));
  if (is_geopotential(text)) return LengthUnit{"m", 1, 1 / standard_gravity};
  double multiple = 1;
  const char* rest = std::from_chars(text.data(), text.data() + text.size(), multiple).ptr;
  constexpr std::size_t longest = 200;
  if (!(std::isfinite(multiple) && multiple > 0) || text.size() > longest) return std::nullopt;
  if (!length_unit_named(rest) && has_arithmetic(rest)) return std::nullopt;

  // Take the first unit named, by its longest match: "feet (US)" is the survey foot, not "feet".
  const std::vector<std::string> all = words_in(rest);
  for (std::size_t first = 0; first < all.size(); ++first) {
    if (all[first] == "in" && all.size() > 1) continue;  // the preposition, not the inch
    std::optional<LengthUnit> unit;
    std::string letters;
    for (std::size_t last = first; last < std::min(all.size(), first + 4); ++last) {
      if (const auto longer = unit_spelt(letters += all[last])) unit = longer;
    }
    if (!unit) continue;
    unit->per_value = multiple;
    return unit;
  }
  return std::nullopt;
}

std::optional<LengthUnit> length_unit_named(const std::string& name) {
  std::string letters = lowercase(name);
  std::erase_if(letters, [](char c) { return contains(" -_", {&c, 1}); });
  return unit_spelt(letters);
}

bool states_no_unit(const std::string& words) {
  const std::vector<std::string> all = words_in(lowercase(words));
  if (all.empty()) return is_one_of(trimmed(words), {"", "1", "1.0", "0", "-", "--", "?"});
  // Besides words for "none", writers put the name of the quantity or of its datum here.
  return std::ranges::all_of(all, [](const std::string& word) {
    return has_word(
        "unspecified unknown undefined unset none null no not n a na nan unit units unitless "
        "dimensionless "
        "default value values elevation height heights altitude depth z dem above mean sea level "
        "msl amsl asl navd ngvd egm wgs",
        word);
  });
}

bool same_length(double metres, double other) {
  return std::abs(metres / other - 1) < 1e-5;
}

}  // namespace clino

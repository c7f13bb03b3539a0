#include "api/tiles/record.hpp"

#include <bit>
#include <filesystem>

#include "api/describe.hpp"
#include "core/text.hpp"

namespace clino {
namespace {

// A new number makes every earlier output out of date, which is always safe.
constexpr const char* version = "1";

// FNV-1a, which unlike std::hash is the same in every build.
Word digest(std::string_view text) {
  Word hash = 0xCBF29CE484222325;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001B3;
  return hash;
}

std::string totals_head(const TallyRules& rules) {
  return concat(version, " ", std::hex, std::bit_cast<std::uint32_t>(rules.area_scale));
}

}  // namespace

std::string record_of(const Wanted& wanted, const Workshop& shop, const Mosaic& mosaic,
                      const Piece& piece) {
  const Options& options = shop.request.options;
  Metadata settings = describe(wanted, options, shop.dem, {}).metadata;
  settings.erase("CLINO_VERSION");
  std::string text = concat(options.input.crs.value_or(""), "\n", wanted.options.format, "\n",
                            shortest(shop.dem.step.in_metres), "\n");
  for (const auto& [key, value] : settings) text += concat(key, "=", value, "\n");
  for (const std::string& pair : wanted.options.creation_options) text += concat(pair, "\n");

  // Places are from the piece's corner, so that a set may grow or move without a change to them.
  const Rect& area = piece.area;
  const auto place = [&](const Rect& rect) {
    return concat(rect.x - area.x, " ", rect.y - area.y, " ", rect.width, " ", rect.height, "\n");
  };
  std::vector<RimPart> parts = rim_of(area, mosaic.layout());
  parts.push_back({area, area});
  for (const auto& [around, cells] : parts) {
    text += place(around);
    for (const Tile* tile : mosaic.tiles_in(cells)) {
      text += concat(std::filesystem::path(tile->path).filename().string(), " ", tile->stamp, " ",
                     place(tile->area));
    }
  }
  return concat(version, " ", std::hex, digest(text));
}

Index record_bytes(const Wanted& main) {
  constexpr Index per_word = 17;
  return 200 + per_word * word::cells(static_cast<int>(main.breaks.size()) + 1);
}

std::string totals_text(const Ledger& ledger) {
  std::string text = totals_head(ledger.rules());
  const std::vector<Word> words = ledger.to_words();
  for (int k = 0; k < ledger.rules().row_words(); ++k) text += concat(" ", std::hex, words[k]);
  return text;
}

bool add_totals(const std::string& text, Ledger& ledger) {
  const std::string head = totals_head(ledger.rules()) + " ";
  if (!text.starts_with(head)) return false;
  std::istringstream numbers(text.substr(head.size()));
  numbers.imbue(std::locale::classic());
  std::vector<Word> words;
  for (Word number = 0; numbers >> std::hex >> number;) words.push_back(number);
  if (std::ssize(words) != ledger.rules().row_words()) return false;
  ledger.add(words);
  return true;
}

}  // namespace clino

#include "api/tiles/record.hpp"

#include <bit>
#include <charconv>
#include <filesystem>

#include "api/describe.hpp"
#include "api/options/option.hpp"
#include "core/text.hpp"

namespace clino {
namespace {

// A new number makes every earlier output out of date, which is always safe.
constexpr const char* record_version = "1";

// FNV-1a, which unlike std::hash is the same in every build.
Word digest(std::string_view text) {
  Word hash = 0xCBF29CE484222325;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001B3;
  return hash;
}

// Version 2 of the totals adds the sums of sines and cosines, and is used only where there are any.
std::string totals_head(const TallyRules& rules) {
  return fmt::format("{} {:x}", rules.is_direction ? 2 : 1,
                     std::bit_cast<std::uint32_t>(rules.area_scale));
}

}  // namespace

std::string record_of(const ProductRequest& product, const Options& options, const Dem& dem,
                      const Mosaic& mosaic, const OutputTile& output) {
  Metadata settings = describe(product, options, dem, {}).metadata;
  settings.erase(version_key);

  // Three of these have places of their own in the text that is hashed, and so must keep them.
  Metadata of_file = file_settings(options_used(product, options, dem));
  const auto take = [&](const char* name) {
    auto entry = of_file.extract(name);
    return entry ? entry.mapped() : "";
  };
  std::string text =
      fmt::format("{}\n{}\n{}\n", take("crs"), take("format"), shortest(dem.step.in_metres));
  const std::string creation_options = take("co");
  settings.merge(of_file);
  for (const auto& [key, value] : settings) text += fmt::format("{}={}\n", key, value);
  text += creation_options;

  // Places are from the output's corner, so that a set may grow or move without a change to them.
  const Rect& area = output.area;
  const auto place = [&](const Rect& rect) {
    return fmt::format("{} {} {} {}\n", rect.x - area.x, rect.y - area.y, rect.width, rect.height);
  };
  std::vector<SourceRect> parts = mosaic.halo_around(area);
  parts.push_back({area, area});
  for (const auto& [around, cells] : parts) {
    text += place(around);
    for (const Tile* tile : mosaic.tiles_in(cells)) {
      text += fmt::format("{} {} {}", std::filesystem::path(tile->path).filename().string(),
                          tile->stamp, place(tile->area));
    }
  }
  return fmt::format("{} {:x}", record_version, digest(text));
}

Index record_bytes(const ProductRequest& main) {
  constexpr Index per_word = 17;
  return 200 +
         per_word * TallyRules{.is_direction = main.product->value_kind == ValueKind::direction,
                               .levels = static_cast<int>(main.breaks.size()) + 1}
                        .row_words();
}

std::string totals_text(const Totals& totals) {
  std::string text = totals_head(totals.rules());
  const std::vector<Word> words = totals.to_words();
  for (int k = 0; k < totals.rules().row_words(); ++k) text += fmt::format(" {:x}", words[k]);
  return text;
}

bool add_totals(const std::string& text, Totals& totals) {
  const std::string head = totals_head(totals.rules()) + " ";
  if (!text.starts_with(head)) return false;
  std::vector<Word> words;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data() + head.size(); at < end; ++at) {
    const auto parsed = std::from_chars(at, end, words.emplace_back(), 16);
    if (parsed.ec != std::errc()) return false;
    at = parsed.ptr;
  }
  if (std::ssize(words) != totals.rules().row_words()) return false;
  totals.add(words);
  return true;
}

}  // namespace clino

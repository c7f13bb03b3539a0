#include "jobs/tiles/record.hpp"

#include <bit>
#include <charconv>

#include "core/platform/path.hpp"
#include "core/text.hpp"
#include "io/area.hpp"
#include "jobs/describe.hpp"
#include "jobs/options/option.hpp"

#include "io/session.hpp"
#include "io/tiles/tile_outputs.hpp"

namespace clino {
namespace {

// Changing this number makes every earlier output out of date, which is always safe.
constexpr const char* record_version = "2";

// FNV-1a, which unlike std::hash is the same in every build.
Word digest(std::string_view text) {
  Word hash = 0xCBF29CE484222325;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001B3;
  return hash;
}

// Returns the prefix of stored totals: a format version and the area scale. Totals can be added
// together only if their prefixes match.
std::string totals_prefix(const TallyRules& rules) {
  return fmt::format("3 {:x}", std::bit_cast<std::uint32_t>(rules.area_scale));
}

}  // namespace

std::string record_of(const ProductRequest& product, const TileGrid& grid,
                      const OutputTile& output) {
  const Options& options = grid.request.options;
  const Dem& dem = grid.dem;
  Metadata settings = describe(product, options, dem, {}).metadata;
  // A tile stays valid under a later release, and for a different area if --over comes to the same
  // number of cells, so these keys are left out.
  for (const char* key : {version_key, over_width_key, over_height_key}) settings.erase(key);
  settings.merge(file_settings(options_used(product, options, dem)));
  if (options.input.crs) settings["crs"] = dem.place.crs;  // the option may be just a file name
  std::string text = shortest(dem.step.in_metres) + "\n";
  for (const auto& [key, value] : settings) text += fmt::format("{}={}\n", key, value);

  // Positions are relative to the output's corner, so they do not change if the set grows or moves.
  const Rect& area = output.area;
  const auto place = [&](const Rect& rect) {
    return fmt::format("{} {} {} {}\n", rect.x - area.x, rect.y - area.y, rect.width, rect.height);
  };
  const auto named = [](const Tile& tile) {
    const std::string name = Path(without_secrets(tile.path)).filename();
    std::string stamp = tile.stamp;
    for (const InputFile& file : tile.files) {
      if (is_remote(file.path)) stamp += remote_fingerprint(file.path) + " ";
    }
    return fmt::format("{} {}", name, stamp);
  };
  std::vector<SourceRect> parts = grid.mosaic.halo_around(area);
  parts.push_back({area, area});
  for (const auto& [around, cells] : parts) {
    text += place(around);
    for (const Tile* tile : grid.mosaic.tiles_in(cells))
      text += named(*tile) + " " + place(tile->area);
  }
  for (const auto& [number, tile] : grid.others.tiles_near(grown(area, grid.mosaic.reach())))
    text += fmt::format("near {}\n", named(*tile));
  for (const Rect& cells : dem.clip ? outside_clip(dem, area) : std::vector<Rect>())
    text += "clipped " + place(cells);
  return fmt::format("{} {:x}", record_version, digest(text));
}

bool is_up_to_date(const Metadata& found, const std::string& record) {
  const auto stored = found.find(record_key);
  return stored != found.end() && stored->second == record;
}

void refuse_another_product(const std::string& path, const Metadata& found,
                            const Product& product) {
  if (const auto held = found.find(product_key);
      held != found.end() && held->second != product.name) {
    throw OutputError(
        fmt::format("{} holds {}, which --resume does not replace with {}; name another folder, or "
                    "give --overwrite.",
                    path, held->second, product.name),
        "resume");
  }
}

Index record_bytes(const ProductRequest& main) {
  constexpr Index per_word = 17;
  return 200 + per_word * TallyRules{.area_scale = 1,
                                     .is_direction = main.product->is_direction(),
                                     .levels = static_cast<int>(main.breaks.size()) + 1}
                              .row_words();
}

std::string totals_text(const Totals& totals) {
  std::string text = totals_prefix(totals.rules());
  const std::vector<Word> words = totals.to_words();
  for (int k = 0; k < totals.rules().row_words(); ++k) text += fmt::format(" {:x}", words[k]);
  return text;
}

bool add_totals(const std::string& text, Totals& totals) {
  const std::string head = totals_prefix(totals.rules()) + " ";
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

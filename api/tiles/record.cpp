#include "api/tiles/record.hpp"

#include <bit>
#include <charconv>
#include <filesystem>

#include "api/describe.hpp"
#include "api/options/option.hpp"
#include "core/text.hpp"
#include "io/area.hpp"
#include "io/output/lossless.hpp"
#include "io/output/skeleton.hpp"
#include "io/session.hpp"
#include "io/tiles/tile_outputs.hpp"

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

// Whether version 0.1 lost something in storing such a tile, so that its own are not to be kept.
bool was_stored_wrongly(const Format& format, Size size) {
  if (!format.own) return was_lossy_by_default(format);
  if (!format.own->cloud_optimised || format.cells.reduction == Reduction::nearest) return false;
  const std::vector<Size> levels = level_sizes(size, *format.own, format.own->block.value());
  return std::any_of(levels.begin(), levels.end() - 1,
                     [](Size level) { return level.width % 2 == 1 || level.height % 2 == 1; });
}

// Version 2 of the totals adds the sums of sines and cosines, and is used only where there are any.
std::string totals_head(const TallyRules& rules) {
  return fmt::format("{} {:x}", rules.is_direction ? 2 : 1,
                     std::bit_cast<std::uint32_t>(rules.area_scale));
}

}  // namespace

Record record_of(const ProductRequest& product, const TileGrid& grid, const OutputTile& output) {
  const Options& options = grid.request.options;
  const Dem& dem = grid.dem;
  Metadata settings = describe(product, options, dem, {}).metadata;
  settings.erase(version_key);

  // Three of these have places of their own in the text that is hashed, and so must keep them.
  Metadata of_file = file_settings(options_used(product, options, dem));
  const auto take = [&](const char* name) {
    auto entry = of_file.extract(name);
    return entry ? entry.mapped() : "";
  };
  const std::string crs = take("crs");
  std::string text = fmt::format("\n{}\n{}\n", take("format"), shortest(dem.step.in_metres));
  const std::string creation_options = take("co");
  settings.merge(of_file);
  for (const auto& [key, value] : settings) text += fmt::format("{}={}\n", key, value);
  text += creation_options;
  if (was_stored_wrongly(product.format, output.area.size())) text += "stored as computed\n";

  // Places are from the output's corner, so that a set may grow or move without a change to them.
  const Rect& area = output.area;
  const auto place = [&](const Rect& rect) {
    return fmt::format("{} {} {} {}\n", rect.x - area.x, rect.y - area.y, rect.width, rect.height);
  };
  const auto named = [](const Tile& tile) {
    return fmt::format(
        "{} {}", std::filesystem::path(without_secrets(tile.path)).filename().string(), tile.stamp);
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
  const auto with_crs = [&](const std::string& spelling) {
    return fmt::format("{} {:x}", record_version, digest(spelling + text));
  };
  std::error_code ignored;
  const bool names_a_file =
      !crs.empty() &&
      (crs.starts_with("/vsi") ||
       std::filesystem::exists(crs.starts_with("ESRI::") ? crs.substr(6) : crs, ignored));
  return names_a_file ? Record{with_crs(dem.place.crs), with_crs(crs)} : Record{with_crs(crs)};
}

bool is_up_to_date(const std::string& path, const Metadata& found, const Record& record,
                   const Dem& dem) {
  const auto stored = found.find(record_key);
  return stored != found.end() &&
         (stored->second == record.made_from ||
          (!record.by_crs_name.empty() && stored->second == record.by_crs_name &&
           has_crs(path, dem.place.crs)));
}

void refuse_another_product(const std::string& path, const Metadata& found,
                            const Product& product) {
  if (const auto held = found.find(product_key);
      held != found.end() && held->second != product.name) {
    throw OutputError(
        fmt::format("{} holds {}, which --resume does not replace with {}; name another folder, or "
                    "give --overwrite.",
                    path, held->second, product.name));
  }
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

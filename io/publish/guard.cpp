#include "io/publish/guard.hpp"

#include "clino/errors.hpp"
#include "core/platform/file_system.hpp"
#include "core/text.hpp"
#include "io/publish/layered_file.hpp"
#include "io/publish/own_table.hpp"
#include "io/publish/side_files.hpp"

namespace clino {
namespace {

std::vector<FoundFile> found_at(const std::vector<Location>& locations) {
  std::vector<FoundFile> files;
  if (locations.empty()) return files;
  const std::vector<Entry> entries = locations.front().store().look_at(locations);
  for (std::size_t k = 0; k < locations.size(); ++k) files.push_back({locations[k], entries[k]});
  return files;
}

bool has_whole_name_of(const std::string& side_file, const std::string& main) {
  return side_file.starts_with(main) &&
         std::ranges::count(side_file_suffixes(), side_file.substr(main.size())) > 0;
}

// Returns whether the output is to be added to the file's existing layers. Throws OutputError if
// writing it would destroy a layer that must be kept.
bool check_layers(const FoundFile& main, const OutputSpec& spec) {
  const std::string& name = main.location.name();
  if (main.entry.kind == Entry::Kind::denied && may_hold_layers(main.location.filename())) {
    throw OutputError(
        fmt::format("Cannot tell whether {} has other layers, which writing it would remove: the "
                    "server refuses "
                    "({}); check the keys.",
                    name, main.entry.reason));
  }
  if (main.entry.kind != Entry::Kind::file) return false;
  const Layers layers = layers_in(main.location);
  const std::string own = spec.layer.empty() ? main.location.path().stem().string() : spec.layer;
  const auto is_own = [&](const std::string& layer) { return lowercase(layer) == lowercase(own); };
  if (spec.joins_layers && layers.driver == spec.driver) {
    if (std::ranges::any_of(layers.rasters, is_own))
      throw OutputError(fmt::format("{} has a raster named {}; give {}.", name, own,
                                    spec.is_report ? "another --report-layer" : "another file"),
                        spec.is_report ? "report-layer" : "");
    if (!spec.overwrite && std::ranges::any_of(layers.tables, is_own)) {
      throw OutputError(
          fmt::format("{} already has a layer {}; --overwrite replaces it{}.", name, own,
                      spec.is_report ? ", and --report-layer names another" : ""),
          "overwrite");
    }
    return true;
  }
  std::vector<std::string> others = spec.is_raster ? layers.rasters : layers.tables;
  if (const auto same =
          std::ranges::find_if(others, [&](auto& one) { return is_same_layer(one, own); });
      same != others.end())
    others.erase(same);
  for (const std::string& variable : spec.variables)
    std::erase_if(others, [&](auto& one) { return one == variable || one == "/" + variable; });

  for (const std::string& layer : spec.is_raster ? layers.tables : layers.rasters)
    others.push_back(layer);
  if (others.empty()) return false;
  throw OutputError(
      fmt::format("{} holds other layers ({}), which writing it would remove; name another file.",
                  name, joined(others)));
}

}  // namespace

void Guard::claim(const Location& main, const std::vector<std::string>& side_files, bool is_new) {
  const std::string own = main.path();
  const auto refuse = [&](const std::string& other, const std::string& file) {
    throw OutputError(
        other == own
            ? fmt::format("{} is named for two outputs; give each a file of its own.", main.name())
            : fmt::format("{} and {} would both need the file {}; give them different names.",
                          other, main.name(), Path(file).filename().string()));
  };
  const std::scoped_lock lock(mutex_);
  const auto take = [&](const std::string& file, bool must_be_free) {
    const auto [claim, was_free] = claims_.try_emplace(file, own);
    if (!was_free && (must_be_free || claim->second != own)) refuse(claim->second, file);
  };
  take(own, is_new);
  for (const std::string& name : side_files) take(main.path().parent_path() / name, false);

  // A name such as "slope.tif.ovr" belongs to "slope.tif", whether or not that output writes it.
  for (const std::string_view suffix : side_file_suffixes()) {
    const std::string longer = own + std::string(suffix);
    if (const auto claim = claims_.find(longer); claim != claims_.end() && claim->second != own)
      refuse(claim->second, longer);
    if (!own.ends_with(suffix)) continue;
    const std::string shorter = own.substr(0, own.size() - suffix.size());
    if (claims_.contains(shorter)) refuse(shorter, own);
    if (const std::string& name = main.name();
        name.ends_with(suffix) && inputs_.contains(name.substr(0, name.size() - suffix.size()))) {
      throw OutputError(
          fmt::format("GDAL would take {} for a part of the input; name another output.", name));
    }
  }
}

void Guard::refuse_if_taken(const FoundFile& file, const Location& main, bool overwrite) const {
  const auto& [location, entry] = file;
  inputs_.refuse_to_destroy(location.name(), main.name());
  if (location.store().is_remote() && entry.may_exist()) {
    inputs_.refuse_to_destroy_object(location.name(),
                                     entry.exists() ? std::optional(entry.size) : std::nullopt,
                                     entry.etag, main.name());
  }
  if (!location.path().has_filename() || entry.kind == Entry::Kind::other)
    throw OutputError(fmt::format("{} is a folder or a device; name a file.", location.name()));
  if (!overwrite && entry.exists()) refuse_to_replace(location);
  if (!overwrite && entry.may_exist()) refuse_unknown_existence(location, entry);
  if (!entry.exists() || location.store().is_remote()) return;
  if (const std::error_code error = why_irreplaceable(location.path()))
    fail_to_write(location.name(), error);
}

std::optional<std::string> Guard::other_file_described_by(const Location& side_file,
                                                          const Location& main,
                                                          const std::vector<std::string>& own) {
  const std::string folder = side_file.path().parent_path();
  const std::string stem = side_file.path().stem();
  // Each folder is listed once and cached, since it may receive thousands of tiles.
  const std::scoped_lock lock(mutex_);
  if (!folders_.contains(folder))
    folders_[folder] =
        side_file.store().names_beside(side_file).value_or(std::vector<std::string>());
  const std::vector<std::string>& names = folders_[folder];
  for (auto name = std::ranges::lower_bound(names, stem);
       name != names.end() && name->starts_with(stem); ++name) {
    if (Path(*name).stem() == stem && *name != main.filename() &&
        std::ranges::count(own, *name) == 0 && may_describe(side_file.filename(), *name) &&
        !is_clinos_table(side_file.beside(*name)))  // which has no coordinates
      return *name;
  }
  return std::nullopt;
}

bool Guard::is_claimed_by_other_output(const Location& file, const Location& main) {
  const std::scoped_lock lock(mutex_);
  const auto claim = claims_.find(file.path());
  return claim != claims_.end() && claim->second != main.path();
}

std::vector<FoundFile> Guard::stale_side_files(const Location& main, const Entry& old,
                                               const std::vector<std::string>& written,
                                               const OutputSpec& spec) {
  // In a remote store each name costs a request, so the rare suffixes are checked only if an old
  // output exists.
  const bool asks_all = old.exists() || !main.store().is_remote();
  std::vector<Location> candidates;
  const auto add = [&](const Location& beside, const std::string& name) {
    if (beside.path() != main.path() || std::count(written.begin(), written.end(), Path(name)) == 0)
      candidates.push_back(beside.beside(name));
  };
  const Location link = main.unfollowed();
  for (const std::string_view suffix :
       asks_all ? side_file_suffixes() : side_file_suffixes().first(common_side_file_suffixes)) {
    add(main, main.filename() + std::string(suffix));
    if (link.path() != main.path()) add(link, link.filename() + std::string(suffix));
  }
  const std::size_t by_whole_name = candidates.size();
  // If the raster is new, a .prj or world file with its stem is left alone: it may be meant for a
  // file that does not exist yet.
  if (old.exists() || !spec.is_raster) {
    for (const std::string& name : side_files_read(main.filename(), spec)) add(main, name);
  }

  std::vector<FoundFile> stale;
  std::vector<FoundFile> found = found_at(candidates);
  for (std::size_t k = 0; k < found.size(); ++k) {
    const auto& [location, entry] = found[k];
    if (entry.kind != Entry::Kind::file) continue;
    if (k < by_whole_name) {
      refuse_if_taken(found[k], main, true);
    } else {
      if (is_claimed_by_other_output(location, main) || inputs_.contains(location.name()) ||
          other_file_described_by(location, main, written))
        continue;
      refuse_if_taken(found[k], main, spec.overwrite);
    }
    stale.push_back(std::move(found[k]));
  }
  return stale;
}

Effects Guard::effects_of(const Location& main, const std::vector<std::string>& side_files,
                          const OutputSpec& spec) {
  std::vector<Location> locations{main};
  for (const std::string& name : side_files) locations.push_back(main.beside(name));
  Effects effects{found_at(locations)};
  const FoundFile& old = effects.written.front();
  if (spec.joins_layers && check_layers(old, spec)) {
    effects.joins_layers = true;
    return effects;
  }
  refuse_if_taken(old, main, spec.overwrite);
  if (!spec.joins_layers) check_layers(old, spec);

  for (const FoundFile& side : std::span(effects.written).subspan(1)) {
    const bool is_surely_ours = has_whole_name_of(side.location.filename(), main.filename());
    refuse_if_taken(side, main, true);
    if (const auto other = side.entry.exists() && !is_surely_ours
                               ? other_file_described_by(side.location, main, side_files)
                               : std::nullopt) {
      throw OutputError(
          fmt::format("Writing {} would replace {}, which {} may need; name another output.",
                      main.name(), side.location.name(), *other));
    }
    if (!is_surely_ours && !spec.overwrite) refuse_if_taken(side, main, false);
  }
  effects.removed = stale_side_files(main, old.entry, side_files, spec);
  return effects;
}

std::vector<FoundFile> Guard::files_of_old(const Location& main, const OutputSpec& spec) {
  const FoundFile old{main, main.store().look(main)};
  if (old.entry.kind != Entry::Kind::file) return {};
  refuse_if_taken(old, main, true);
  std::vector<FoundFile> files = stale_side_files(main, old.entry, {}, spec);
  files.insert(files.begin(), old);
  return files;
}

}  // namespace clino

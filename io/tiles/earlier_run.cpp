#include "io/tiles/earlier_run.hpp"

#include <cpl_minixml.h>

#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "gdal/calls.hpp"
#include "io/tiles/tile_outputs.hpp"

namespace clino {
namespace {

std::string stem_of_name(const std::string& name) {
  return Path(name).stem();
}

// Returns the product whose VRT clino would call `name`, as in "slope.vrt", or "slope_2.vrt" for
// one of several grids. Empty if there is none.
std::string product_of_vrt(const std::string& name) {
  const std::string stem = stem_of_name(name);
  const std::size_t mark = std::min(stem.find('_'), stem.size());
  const bool is_ours =
      name.ends_with(".vrt") && stem.find_first_not_of("0123456789", mark + 1) == std::string::npos;
  return is_ours ? stem.substr(0, mark) : "";
}

// Returns the file names of the VRT's sources, or nullopt unless clino wrote the VRT for `product`.
std::optional<std::vector<std::string>> sources_of(const Location& vrt, std::string_view product) {
  const std::string xml = start_of(vrt, std::size_t{1} << 30);
  if (!contains(xml, fmt::format("<MDI key=\"{}\">{}</MDI>", product_key, product)))
    return std::nullopt;
  // Each source element is parsed separately, because an XML tree of the whole VRT would take ten
  // times the memory.
  constexpr std::string_view closing = "</SourceFilename>";
  const GdalLog suppressed;
  std::vector<std::string> sources;
  for (std::size_t at = 0; (at = xml.find("<SourceFilename", at)) != std::string::npos; ++at) {
    const std::size_t end = xml.find(closing, at);
    if (end == std::string::npos) break;
    const CPLXMLTreeCloser element(
        CPLParseXMLString(xml.substr(at, end + closing.size() - at).c_str()));
    const std::string name = CPLGetXMLValue(element.get(), "", "");
    sources.push_back(name.starts_with("./") ? name.substr(2) : name);
    // A source in another folder means that someone else has rebuilt the VRT.
    if (contains(sources.back(), "/")) return std::nullopt;
  }
  return sources;
}

}  // namespace

EarlierRun::EarlierRun(const std::vector<std::string>& vrts, std::set<std::string> tiles,
                       std::string_view product, const InputFiles& inputs,
                       const Progress& keep_going)
    : first_vrt_(Location(vrts.front()).unfollowed()), own_tiles_(std::move(tiles)) {
  for (const std::string& path : vrts) own_vrts_.insert(Path(path).filename());
  const std::optional<std::vector<std::string>> names = first_vrt_.store().names_beside(first_vrt_);
  for (const std::string& name : names.value_or(std::vector(own_vrts_.begin(), own_vrts_.end()))) {
    const std::string its_product = product_of_vrt(name);
    if (its_product.empty() || inputs.contains(first_vrt_.beside(name).name())) continue;
    const auto sources = sources_of(first_vrt_.beside(name), its_product);
    if (!sources) continue;
    if (its_product == product) {
      vrts_.insert(name);
      listed_.insert(sources->begin(), sources->end());
    } else if (std::ranges::any_of(*sources, [&](auto& one) { return own_tiles_.contains(one); })) {
      outdated_vrts_.insert(name);
    }
  }
  // An unfinished run leaves some tiles but no VRT. With no VRT, the names in the folder are
  // compared with this job's tiles instead.
  const std::vector<std::string> listed(listed_.begin(), listed_.end());
  std::set<std::string> own_stems;
  for (const std::string& name : own_tiles_) own_stems.insert(stem_of_name(name));
  is_same_job_ = std::ranges::any_of(
      vrts_.empty() && names ? *names : listed,
      [&](const std::string& name) { return own_stems.contains(stem_of_name(name)); });
  if (is_same_job_) outdated_vrts_.insert(vrts_.begin(), vrts_.end());
  find_other_tiles(names ? *names : listed, product, inputs, keep_going);
}

void EarlierRun::find_other_tiles(const std::vector<std::string>& names, std::string_view product,
                                  const InputFiles& inputs, const Progress& keep_going) {
  const std::string own_extension = extension_of(*own_tiles_.begin());
  std::vector<std::string> candidates;
  for (const std::string& name : names) {
    const bool may_be_tile =
        lists(name) || is_one_of(extension_of(name), {"tif", "tiff", own_extension});
    if (may_be_tile && !own_tiles_.contains(name) &&
        !inputs.contains(first_vrt_.beside(name).name()))
      candidates.push_back(name);
  }
  // Where a file system ignores case, one of this job's tiles may be listed under another spelling.
  if (!candidates.empty() && !first_vrt_.store().is_remote()) {
    std::vector<InputFile> own;
    own.reserve(own_tiles_.size());
    for (const std::string& name : own_tiles_)
      own.push_back(input_file(first_vrt_.beside(name).name()));
    std::erase_if(candidates, [&, files = InputFiles({own})](const std::string& name) {
      return files.contains(first_vrt_.beside(name).name());
    });
  }
  std::mutex mutex;
  Worker look = [&](Index k, const Progress& /*keep_going*/) {
    const std::string path = first_vrt_.beside(candidates[k]).name();
    Metadata found = metadata_in(path).value_or(Metadata());
    if (found[product_key] != product ||
        !(found.contains(record_key) || found.contains(incomplete_key)))
      return;
    const std::string driver = driver_at(path);
    const std::scoped_lock lock(mutex);
    other_tiles_[candidates[k]] = driver;
  };
  for_each_item(
      std::ssize(candidates), first_vrt_.store().is_remote() ? 16 : 1, [&] { return look; },
      as_opening_step(keep_going));
}

void EarlierRun::withdraw_vrts(const Commit& job, const Progress& keep_going) {
  if (outdated_vrts_.empty()) return;
  std::call_once(withdrawn_, [&] {
    Commit part = job.part({});
    for (const std::string& name : outdated_vrts_)
      part.remove(Location(first_vrt_.beside(name).name()), "VRT");
    try {
      part.publish(keep_going);
    } catch (const OutputError&) {
      // A bucket's credentials may allow writing but not deleting. The job can still succeed.
      return;
    }
  });
}

void EarlierRun::clear_away(Commit& commit, bool removes_tiles, Warnings& warnings) const {
  for (const std::string& name : outdated_vrts_) {
    if (!own_vrts_.contains(name)) commit.remove(first_vrt_.beside(name), "VRT");
  }
  std::vector<std::string> removed;
  std::vector<std::string> kept;
  for (const auto& [name, driver] : other_tiles_) {
    const bool goes = removes_tiles && is_same_job_ && (vrts_.empty() || lists(name));
    if (goes) commit.remove(first_vrt_.beside(name), driver);
    (goes ? removed : kept).push_back(name);
  }
  warn_of(removed, "are removed", warnings);
  warn_of(kept, "stay, outside its VRT", warnings);
}

void EarlierRun::warn_of_other_tiles(Warnings& warnings) const {
  std::vector<std::string> names;
  names.reserve(other_tiles_.size());
  for (const auto& [name, driver] : other_tiles_) names.push_back(name);
  warn_of(names, "stay", warnings);
}

void EarlierRun::warn_of(const std::vector<std::string>& tiles, const char* fate,
                         Warnings& warnings) const {
  if (tiles.empty()) return;
  const std::string folder = first_vrt_.beside("").name();
  warnings.add(fmt::format("The tiles of an earlier run in {} that are not this job's {}: {}.",
                           folder.empty() ? "./" : folder, fate, joined(tiles)));
}

}  // namespace clino

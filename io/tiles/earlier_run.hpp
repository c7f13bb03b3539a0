#pragma once

#include <mutex>
#include <set>

#include "core/warnings.hpp"
#include "io/publish/commit.hpp"

namespace clino {

// What an earlier run left in one product's folder of tiles, and what this job makes of it.
class EarlierRun {
 public:
  // `vrts` are the paths of this job's VRTs in the folder, and `tiles` are the names of its tiles.
  EarlierRun(const std::vector<std::string>& vrts, std::set<std::string> tiles,
             std::string_view product, const InputFiles& inputs, const Progress& keep_going);

  // Whether clino wrote the VRT of that name for this product.
  [[nodiscard]] bool wrote_vrt(const std::string& name) const { return vrts_.contains(name); }

  // Whether such a VRT has that tile as a source.
  [[nodiscard]] bool lists(const std::string& tile) const { return listed_.contains(tile); }

  // For when a tile is about to be replaced. A VRT says that all its tiles are there and of one
  // job, so the old ones go first. Any thread may call it, and only the first call does anything.
  void withdraw_vrts(const Commit& job, const Progress& keep_going);

  // Has the commit remove the VRTs that this job does not write. If `removes_tiles`, it also
  // removes the tiles that an earlier state of this job had and this one lacks. It warns of all
  // such tiles.
  void clear_away(Commit& commit, bool removes_tiles, Warnings& warnings) const;

  // For a job that has failed, and so removes no tile.
  void warn_of_other_tiles(Warnings& warnings) const;

 private:
  void find_other_tiles(const std::vector<std::string>& names, std::string_view product,
                        const InputFiles& inputs, const Progress& keep_going);
  void warn_of(const std::vector<std::string>& tiles, const char* fate, Warnings& warnings) const;

  Location first_vrt_;
  std::set<std::string> own_vrts_;
  std::set<std::string> own_tiles_;
  std::set<std::string> vrts_;
  std::set<std::string> listed_;
  std::map<std::string, std::string> other_tiles_;  // clino's, of this product; to their drivers
  bool is_same_job_ = false;                        // the two runs have a tile in common
  std::once_flag withdrawn_;
};

}  // namespace clino

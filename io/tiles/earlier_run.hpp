#pragma once

#include <mutex>
#include <set>

#include "core/warnings.hpp"
#include "io/publish/commit.hpp"

namespace clino {

// Finds the VRTs and tiles that an earlier run left in one product's output folder, and decides
// which of them this job removes.
class EarlierRun {
 public:
  // `vrts` are the paths of this job's VRTs in the folder, and `tiles` are the names of its tiles.
  EarlierRun(const std::vector<std::string>& vrts, std::set<std::string> tiles,
             std::string_view product, const InputFiles& inputs, const Progress& keep_going);

  // Whether the folder has a VRT called `name` that clino wrote for this product.
  [[nodiscard]] bool wrote_vrt(const std::string& name) const { return vrts_.contains(name); }

  // Whether any VRT that clino wrote for this product has `tile` as a source.
  [[nodiscard]] bool lists(const std::string& tile) const { return listed_.contains(tile); }

  // Removes the VRTs that have a tile in common with this job, whatever their product; call it
  // before replacing a tile. A VRT implies that all its tiles exist and come from one job, which a
  // replacement would make untrue. Any thread may call it, and only the first call has an effect.
  void withdraw_vrts(const Commit& job, const Progress& keep_going);

  // Tells `commit` to remove the earlier VRTs that this job does not write. If `removes_tiles`, the
  // commit also removes the tiles that an earlier run of the same job wrote and this run does not.
  // Warns of all leftover tiles, whether they are removed or kept.
  void clear_away(Commit& commit, bool removes_tiles, Warnings& warnings) const;

  // Warns of the leftover tiles. A failed job calls this instead, because it removes no tiles.
  void warn_of_other_tiles(Warnings& warnings) const;

 private:
  void find_other_tiles(const std::vector<std::string>& names, std::string_view product,
                        const InputFiles& inputs, const Progress& keep_going);
  void warn_of(const std::vector<std::string>& tiles, const char* fate, Warnings& warnings) const;

  Location first_vrt_;
  // The file names that this job writes.
  std::set<std::string> own_vrts_;
  std::set<std::string> own_tiles_;
  // The earlier run's VRTs, and the tiles that they list.
  std::set<std::string> vrts_;
  std::set<std::string> listed_;
  // The VRTs, of any product, that have a tile in common with this job.
  std::set<std::string> outdated_vrts_;
  // Tiles of this product that clino wrote and this job does not, each mapped to its driver's name.
  std::map<std::string, std::string> other_tiles_;
  bool is_same_job_ = false;  // the two runs have a tile in common
  std::once_flag withdrawn_;
};

}  // namespace clino

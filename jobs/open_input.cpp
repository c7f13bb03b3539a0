#include "jobs/open_input.hpp"

#include "core/text.hpp"
#include "io/open_dem.hpp"
#include "io/tiles/listing.hpp"
#include "jobs/tiles/grids.hpp"

namespace clino {

OpenedInput::OpenedInput(const Input& input, const Progress& keep_going) : input_(input) {
  std::vector<std::string> paths = input.paths();
  for (std::string& path : paths) {
    if (!is_stream(path)) continue;
    // A file is read by its name, so that no output can replace it.
    const std::optional<std::string> file = redirected_file(path);
    path = file ? *file : spools_.emplace_back(std::make_unique<Spool>(path, keep_going))->path();
  }
  if (paths != input.paths()) input_ = Input(std::move(paths));
}

std::string OpenedInput::renamed(std::string text) const {
  for (const auto& spool : spools_) {
    for (std::size_t at = 0; (at = text.find(spool->path(), at)) != std::string::npos;)
      text.replace(at, spool->path().size(), spool->name());
  }
  return text;
}

void OpenedInput::run(const std::function<void()>& action) const try {
  action();
} catch (Error& error) {
  error.reword(renamed(error.what()));
  throw;
}

void OpenedInput::rename_in(Report& report) const {
  report.input = renamed(report.input);
  for (std::string& warning : report.warnings) warning = renamed(warning);
}

void refuse_several_grids(const std::vector<TileSet>& sets, const char* advice) {
  const bool by_crs = sets[1].has_another_crs;
  throw InputError(
      fmt::format("{}, so they make no one raster; {}{}.", sets[1].difference_from_first_grid,
                  advice, by_crs ? ", or give --crs if they are mislabelled" : ""),
      by_crs ? "crs" : "");
}

Dem open_one_grid(const Input& input, const Request& request, const OpenOptions& how) {
  if (!is_tile_set(input)) return open_dem(input, how);
  std::vector<TileSet> sets = survey_tiles(input, how);
  if (sets.size() == 1) return open_mosaic(std::move(sets.front()), how);
  if (std::optional<Dem> dem = open_sole_grid(sets, request, how.warnings)) return std::move(*dem);
  refuse_several_grids(sets, "open the tiles of one grid, or give a --bbox within one");
}

}  // namespace clino

#pragma once

#include <functional>
#include <memory>

#include "io/spool.hpp"
#include "io/tiles/tile_set.hpp"
#include "jobs/request.hpp"

namespace clino {

// An input in a form that can be read in any order. Whatever comes from a pipe is first copied to a
// temporary file, which lasts as long as this does.
class OpenedInput {
 public:
  OpenedInput(const Input& input, const Progress& keep_going);

  [[nodiscard]] const Input& get() const { return input_; }

  // Calls action(). Any error that it throws names the pipe, and not the temporary file.
  void run(const std::function<void()>& action) const;
  void rename_in(Report& report) const;

 private:
  [[nodiscard]] std::string renamed(std::string text) const;

  std::vector<std::unique_ptr<Spool>> spools_;
  Input input_;
};

// Throws InputError: the tiles lie on several grids, and so make no one raster.
[[noreturn]] void refuse_several_grids(const std::vector<TileSet>& sets, const char* advice);

// Opens a raster, or tiles of one grid as a mosaic. Of several grids, the area must lie in one.
Dem open_one_grid(const Input& input, const Request& request, const OpenOptions& how);

}  // namespace clino

#pragma once

#include <deque>

#include "api/tiles/pieces.hpp"

namespace clino {

// A job that writes a file for each tile, and a VRT over them. Its pieces are run here, or shared
// out among other machines.
class FolderJob {
 public:
  // Surveys the tiles, and refuses outputs that could not be written. A single raster is cut into
  // windows of `window_side` cells, if that is given.
  FolderJob(const Input& input, Request request, std::optional<Index> window_side = std::nullopt);

  void run(const Machine& machine);

  // At least `fewest`, if there are so many pieces, and each of them a few seconds' work at most.
  [[nodiscard]] std::vector<Share> shares(Index fewest) const;

  // Once for each share.
  void add(const Outcome& outcome);

  // Throws TilesError if any tile was bad.
  Report finish();

 private:
  [[nodiscard]] Unplaced unplaced() const;
  void claim_outputs();

  Request request_;
  Warnings warnings_;
  TileSet set_;
  Dem dem_;
  Mosaic mosaic_;
  std::vector<Piece> pieces_;  // row by row
  InputFiles inputs_;
  std::optional<Answers> answers_;
  std::deque<Staging> vrts_;  // for each product
  Outcome all_;
};

// Whether the request's output names a folder.
bool writes_a_folder(const Input& input, const Request& request);

}  // namespace clino

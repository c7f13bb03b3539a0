#pragma once

#include <memory>
#include <vector>

#include "core/pipeline/pipeline.hpp"
#include "io/input/dem.hpp"
#include "io/output/raster_writer.hpp"
#include "jobs/request.hpp"

namespace clino {

class Commit;

// One product of a pass, and where its results go.
struct Output {
  const Product* product;
  std::optional<RasterSpec> file;
  Sink* array = nullptr;
  std::unique_ptr<Totals> totals;       // if these have breaks, the results are classes
  const Stencil* parameters = nullptr;  // if they differ from the request's
};

// A rectangle of a terrain, and what one pass over it may use.
struct Region {
  std::shared_ptr<Source> source;  // of the rectangle, with its halo beyond it
  Rect cells;
  int threads = 1;
  std::optional<Index> memory;
  PassMemory* buffers = nullptr;
  decltype(Pipeline::stored) stored;

  // Adds to the mask that the terrain gives each window.
  std::function<void(const Rect& window, bool with_parts, WindowMask& mask)> extend_mask;

  // These take the place of the job's, for a tile and for another grid of a mixed set.
  Commit* commit = nullptr;
  Zones* zones = nullptr;
};

// A DEM and a request, with everything decided that depends on both: units, distances, north and
// the size of windows. Any rectangle of it then has the bits that it would have in the whole. It
// does not change, so any number of passes may use it at once.
class OpenTerrain {
 public:
  OpenTerrain(std::shared_ptr<const Dem> dem, const Request& asked, Warnings& warnings);
  OpenTerrain(Dem dem, const Request& asked, Warnings& warnings)
      : OpenTerrain(std::make_shared<const Dem>(std::move(dem)), asked, warnings) {}

  [[nodiscard]] const Dem& dem() const { return *dem_; }
  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] const Options& options() const { return request_.options; }

  // A rectangle that is read from the DEM's own source, with the threads and memory of the options.
  [[nodiscard]] Region region(const Rect& cells) const;

  // Some of the request's products, with their totals, and with their files at `place`.
  [[nodiscard]] std::vector<Output> outputs(const std::vector<ProductRequest>& products,
                                            const Georeference& place) const;

  // The first product's, with no cells yet.
  [[nodiscard]] std::unique_ptr<Totals> new_totals() const;

 private:
  std::shared_ptr<const Dem> dem_;
  Request request_;
};

}  // namespace clino

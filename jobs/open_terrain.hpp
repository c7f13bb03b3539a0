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
  std::unique_ptr<Totals> totals;       // if the totals have breaks, the results are classes
  const Stencil* parameters = nullptr;  // set only if they differ from the request's stencil
  int band = 0;  // if not 0, it is that band of the file of the pass's first output
};

// A rectangle of a terrain, and the resources that one pass over it may use.
struct Region {
  std::shared_ptr<Source> source;  // covers the rectangle, and can read the halo around it
  Rect cells;
  int threads = 1;
  std::optional<Index> memory_share;  // if other passes run beside this one
  PassMemory* buffers = nullptr;
  decltype(Pipeline::stored) stored;

  // If set, adds to the mask that the terrain gives each window.
  std::function<void(const Rect& window, bool with_parts, WindowMask& mask)> extend_mask;

  // If set, these replace the job's commit and zones. Each tile has a separate commit, and each
  // further grid of a mixed set has separate zones.
  Commit* commit = nullptr;
  Zones* zones = nullptr;
};

// A DEM and a request, with everything that depends on both resolved: units, distances, north and
// the window size. Any rectangle then gives bit-identical results to the same cells of the whole
// raster. The object is immutable, so any number of passes may use it at once.
class OpenTerrain {
 public:
  OpenTerrain(std::shared_ptr<const Dem> dem, const Request& asked, Warnings& warnings);
  OpenTerrain(Dem dem, const Request& asked, Warnings& warnings)
      : OpenTerrain(std::make_shared<const Dem>(std::move(dem)), asked, warnings) {}

  [[nodiscard]] const Dem& dem() const { return *dem_; }
  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] const Options& options() const { return request_.options; }
  [[nodiscard]] const SunSource* sun() const {
    return sun_.get();
  }  // null unless a product needs it

  // Returns a region that reads `cells` from the DEM's source, with the options' threads and
  // memory.
  [[nodiscard]] Region region(const Rect& cells) const { return region(cells, *dem_->source); }

  // The same, read through another source of the same heights.
  [[nodiscard]] Region region(const Rect& cells, Source& source) const;

  // Returns an Output, with empty totals, for each of `products`, which come from the request.
  // Their files are georeferenced by `place`.
  [[nodiscard]] std::vector<Output> outputs(const std::vector<ProductRequest>& products,
                                            const Georeference& place) const;

  // Returns empty totals for the main (first) product.
  [[nodiscard]] std::unique_ptr<Totals> new_totals() const;

 private:
  std::shared_ptr<const Dem> dem_;
  Request request_;
  std::shared_ptr<const SunSource> sun_;
};

}  // namespace clino

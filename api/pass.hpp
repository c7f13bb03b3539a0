#pragma once

#include "api/request.hpp"
#include "core/pipeline.hpp"
#include "io/output/raster_writer.hpp"
#include "io/preview/preview.hpp"

namespace clino {

// What all the passes of a job share. Each pointer is null unless that was asked for.
struct Job {
  const Options& options;
  const Dem& dem;
  Backend& backend;
  Commit* commit;  // stages the files of a pass; null if it writes none
  Warnings& warnings;
  Checker* checker = nullptr;
  Zones* zones = nullptr;      // of the first product
  Preview* preview = nullptr;  // likewise
};

// The cells of the DEM that one pass computes, and what it may use for that.
struct Region {
  Source& source;
  Rect cells;
  int threads;
  std::optional<Index> memory;

  // For a tile of a set.
  SharedGroundOf counted_elsewhere;
  bool blank_those = false;  // if no file needs their cells
  std::function<std::unique_ptr<Sink>(Sink& next, float nodata)> filter;  // before each file
};

// One product of a pass, and where it goes.
struct PassProduct {
  const Product* product;
  std::optional<RasterSpec> file;
  Sink* array = nullptr;
  std::unique_ptr<Totals> totals;  // if these have breaks, the results are classes
};

// What a job's products become in a pass that writes files at `place`, or none.
PassProduct pass_product(const ProductRequest& product, const Request& request, const Dem& dem,
                         const Georeference& place);

// What a pass asks of its plan, but for the memory.
PlanRequest plan_request(const Job& job, const std::vector<PassProduct>& products,
                         const SourceLayout& source, int threads);

// One run of the pipeline: over a file, an array, or one tile of a set.
class Pass {
 public:
  // Makes the plan and starts the files.
  Pass(const Job& job, const Region& region, std::vector<PassProduct> products);

  void run(const Progress& progress) { run_pipeline(pipeline_, progress); }

  [[nodiscard]] int threads() const { return plan_.threads; }

  // Of the first product; null if it has none.
  [[nodiscard]] const Totals* totals() const { return products_.front().totals.get(); }

  // Completes the files, for the commit to publish. Any `records` are metadata for each product.
  void finish(const Progress& keep_going, const std::vector<Metadata>& records = {},
              bool with_statistics = true);

 private:
  std::vector<Target> targets_for(const Job& job, const Region& region);
  Sink* owned(std::unique_ptr<Sink> sink) { return filters_.emplace_back(std::move(sink)).get(); }

  std::vector<PassProduct> products_;
  Plan plan_;
  std::vector<std::unique_ptr<RasterWriter>> writers_;  // for each product; null if it has no file
  std::vector<std::unique_ptr<Sink>> filters_;
  Pipeline pipeline_;
};

}  // namespace clino

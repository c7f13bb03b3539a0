#pragma once

#include "api/answers.hpp"
#include "core/class_sink.hpp"
#include "io/output/output.hpp"

namespace clino {

// What the parts of a job share.
struct Workshop {
  const Request& request;
  const Dem& dem;
  Answers& answers;
  Backend& backend;
  const InputFiles& inputs;
  Warnings& warnings;
};

// One run of the pipeline, over the whole raster or one tile of it, with the files that it makes.
class Part {
 public:
  // `wanted` is the request's, with this part's paths. Checks their formats; touches no file.
  Part(std::vector<Wanted> wanted, Warnings& warnings);

  struct Area {
    Source& source;
    Rect cells;  // of the DEM
    Georeference place;
    int threads;
    std::optional<Index> memory;

    // For a tile of a set.
    std::vector<Rect> counted_elsewhere;
    Index record_bytes = 0;
    std::function<std::unique_ptr<Sink>(Sink& next, float nodata)> filter;  // before each file
  };

  // Returns the number of threads that it used.
  int compute(const Workshop& shop, const Area& area, const Progress& progress);

  // Of the main product.
  [[nodiscard]] const Ledger& ledger() const { return *files_.front().ledger; }

  // Completes the files, and adds them to those to publish. Any `records` are one for each.
  void finish(std::vector<Staging*>& ready, const Progress& keep_going,
              const std::vector<Metadata>& records = {}, bool with_statistics = true);

 private:
  struct File {
    Wanted wanted;
    std::unique_ptr<Output> output;  // null if the product is not written
    std::unique_ptr<Ledger> ledger;
    std::vector<std::unique_ptr<Sink>> filters;
  };

  Target open(File& file, const Workshop& shop, const Area& area, const Plan& plan);

  std::vector<File> files_;
  Index cells_ = 0;
};

}  // namespace clino

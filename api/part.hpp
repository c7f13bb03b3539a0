#pragma once

#include <deque>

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
    Metadata metadata;  // beside the usual
    int threads;
    std::optional<Index> memory;
  };

  // Returns the number of threads that it used.
  int compute(const Workshop& shop, const Area& area, const Progress& progress);

  // Of the main product.
  [[nodiscard]] const Ledger& ledger() const { return *files_.front().ledger; }

  // Completes the files, and adds them to those to publish.
  void finish(std::vector<Staging*>& ready, const Progress& keep_going);

 private:
  struct File {
    Wanted wanted;
    std::unique_ptr<Output> output;  // null if the product is not written
    std::unique_ptr<Ledger> ledger;
    std::unique_ptr<Sink> classifier;
  };

  Target open(File& file, const Workshop& shop, const Area& area, const Plan& plan);

  std::vector<File> files_;
  Index cells_ = 0;
};

}  // namespace clino

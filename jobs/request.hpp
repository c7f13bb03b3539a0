#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clino/options.hpp"
#include "core/product.hpp"
#include "io/colour.hpp"
#include "io/input/dem.hpp"
#include "io/output/format.hpp"
#include "jobs/workload.hpp"

namespace clino {

// One product of a job, and how it is stored.
struct ProductRequest {
  const Product* product;
  std::vector<double> breaks;  // if any, the result is classes
  CellFormat cells;

  // If it is written.
  std::string path;       // of its file, or of its folder of tiles
  OutputOptions options;  // as they apply to this file
  Format format;

  std::vector<std::optional<Colour>> colours;  // of its classes; none for a transparent one
};

// A job's options, checked and sorted out.
struct Request {
  Options options;
  std::vector<ProductRequest> products;
  bool with_distribution = false;

  [[nodiscard]] const ProductRequest& main() const { return products.front(); }
  [[nodiscard]] std::vector<const Product*> planes() const;  // all that it computes
  [[nodiscard]] bool has_questions() const;
  [[nodiscard]] OpenOptions open_options(Warnings& warnings) const;

  // With any --over in the DEM's cells. What follows, and every pass, needs that.
  [[nodiscard]] Request resolved(const Dem& dem, Warnings& warnings) const;
  [[nodiscard]] Reach reach() const;
  [[nodiscard]] Workload workload(Index cells, const SourceLayout& source, Index files) const;
};

// These throw UsageError for whatever is wrong before any file is opened.
Request raster_request(const Product& product, const std::string& output, const Options& options);
Request stats_request(const Options& options);
Request array_request(const std::vector<std::string>& products, const Options& options);

// Whether the path names a folder, by its last slash or by being one.
bool is_folder(const std::string& path);

}  // namespace clino

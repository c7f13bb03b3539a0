#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clino/options.hpp"
#include "core/product.hpp"
#include "io/colour.hpp"
#include "io/input/dem.hpp"
#include "io/memory_file.hpp"
#include "io/output/format.hpp"
#include "jobs/options/where.hpp"
#include "jobs/workload.hpp"

namespace clino {

// One product of a job, and how it is stored.
struct ProductRequest {
  const Product* product;
  std::vector<double> breaks;  // if not empty, the result is classified
  CellFormat cells;

  // The next three fields apply only if the product is written.
  std::string path;       // the output file, or the folder of tiles
  OutputOptions options;  // the output options, adapted to this file
  Format format;

  std::vector<std::optional<Colour>> colours;   // one per class; nullopt means transparent
  std::span<const ProductCategory> categories;  // set if the classes have names

  // For a band of a stack: its name, and its stencil in place of the request's.
  std::string band_name;
  std::shared_ptr<const Stencil> parameters;

  // Whether the classes go round the compass, so that the one after the last break is the first.
  [[nodiscard]] bool wraps() const { return !breaks.empty() && breaks.size() == categories.size(); }
};

// A job's options after validation, and the products that it makes.
struct Request {
  Options options;
  std::vector<ProductRequest> products;
  bool with_distribution = false;

  // Zones and clips that were given as GeoJSON. The options have the paths of these instead.
  std::vector<std::shared_ptr<MemoryFile>> shapes;

  [[nodiscard]] const ProductRequest& main() const { return products.front(); }
  [[nodiscard]] bool is_stack() const { return main().parameters != nullptr; }
  // Returns every product that the job computes, including those only for --where and --measure.
  [[nodiscard]] std::vector<const Product*> planes() const;
  // Returns the products that --where and --measure need with the request's own stencil.
  [[nodiscard]] std::vector<const Product*> helpers() const;
  // Returns the number of the stack's band that a condition tests: the one of that name, or else
  // its product's only band. Returns nothing if the job has no band of that product.
  [[nodiscard]] std::optional<int> band_tested_by(const Where& condition) const;
  [[nodiscard]] bool has_questions() const;
  [[nodiscard]] bool has_totals() const { return has_questions() || with_distribution; }
  [[nodiscard]] OpenOptions open_options(Warnings& warnings) const;

  // Returns a copy with any --over and --radius converted to the DEM's cells. reach(), workload()
  // and every pass need a resolved request.
  [[nodiscard]] Request resolved(const Dem& dem, Warnings& warnings) const;
  [[nodiscard]] std::vector<Footprint> footprints() const;
  [[nodiscard]] Reach reach() const;
  [[nodiscard]] Workload workload(Index cells, const SourceLayout& source, Index files) const;
};

// Build the request for each kind of job. They throw UsageError for any mistake that can be found
// before a file is opened.
Request raster_request(const Product& product, const std::string& output, const Options& options);
Request stack_request(const std::string& output, const Options& options);
Request stats_request(const Options& options);
Request grade_request(const Options& options);
Request array_request(const std::vector<std::string>& products, const Options& options,
                      bool may_be_elevation = false);

// Whether the path ends with a slash, or is an existing folder other than a Zarr store.
bool is_folder(const std::string& path);

}  // namespace clino

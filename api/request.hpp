#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clino/options.hpp"
#include "core/product.hpp"
#include "io/input/dem.hpp"
#include "io/output/description.hpp"

namespace clino {

// One product of a job, and how it is stored.
struct Wanted {
  const Product* product;
  std::string path;  // empty if it is not to be written
  CellFormat cells;
  std::vector<double> breaks;  // if any, the file holds classes
  OutputOptions options;       // as they apply to this file
};

// A job's options, checked and sorted out.
struct Request {
  // Throws UsageError for whatever is wrong before any file is looked at. Without an output, the
  // job is to describe the slope's distribution.
  Request(const Product& product, const std::optional<std::string>& output, Options given);

  [[nodiscard]] const Wanted& main() const { return wanted.front(); }
  [[nodiscard]] Opening opening(Warnings& warnings) const;

  Options options;
  std::vector<Wanted> wanted;
  bool distribution;
  bool writes_answers = true;  // the CSV file and the picture
};

// The part of that which concerns arrays too.
void validate(const Stencil& stencil, const InputOptions& input, const ExecutionOptions& execution);

}  // namespace clino

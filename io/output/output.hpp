#pragma once

#include <memory>
#include <optional>

#include "clino/options.hpp"
#include "core/plan.hpp"
#include "core/sink.hpp"
#include "core/warnings.hpp"
#include "io/output/description.hpp"
#include "io/output/staging.hpp"

namespace clino {

// An output raster from its options until it is ready to appear. Whatever was at its path is
// untouched, and destroying this leaves nothing behind.
class Output {
 public:
  // Checks the format and its options; touches no file.
  Output(std::string path, const OutputOptions& options, const CellFormat& cells,
         Warnings& warnings);
  ~Output();

  // Adds what the format asks of the plan.
  void shape(PlanRequest& request) const;

  // Claims the path and the disk space. `stored_fraction` is below 1 for a sparse input.
  void claim(const InputFiles& inputs, Size size, double stored_fraction);

  Sink& open(const Description& description, const Plan& plan);

  // Once the sink has had every window. What it returns is for publish().
  Staging& finish(const Metadata& late_metadata, const Progress& keep_going);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// The GDAL driver that would write that output.
std::string driver_for(const std::string& path, const OutputOptions& options);

}  // namespace clino

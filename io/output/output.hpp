#pragma once

#include <memory>
#include <optional>

#include "clino/options.hpp"
#include "core/plan.hpp"
#include "core/sink.hpp"
#include "core/warnings.hpp"
#include "io/output/description.hpp"

namespace clino {

// An output file from its options to its appearance. Until commit() returns, whatever was at its
// path is untouched, and destroying this leaves nothing behind.
class Output {
 public:
  // Checks the format and its options; touches no file.
  Output(std::string path, const OutputOptions& options, Warnings& warnings);
  ~Output();

  // Adds what the format asks of the plan.
  void shape(PlanRequest& request) const;

  // Claims the path and the disk space. `stored_fraction` is below 1 for a sparse input.
  void claim(const std::vector<std::string>& input_files, Size size, double stored_fraction);

  Sink& open(const Description& description, const Plan& plan);

  void commit(const Progress& keep_going);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clino

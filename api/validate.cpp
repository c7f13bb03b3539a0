#include "api/validate.hpp"

#include <cmath>

#include "clino/errors.hpp"

namespace clino {
namespace {

void require(bool condition, const char* otherwise) {
  if (!condition) throw UsageError(otherwise);
}

bool is_positive(double value) {
  return std::isfinite(value) && value > 0;
}

}  // namespace

void validate(const Options& options) {
  const InputOptions& input = options.input;
  const CellSize cell = input.cell_size.value_or(CellSize{1, 1});
  require(is_positive(cell.x) && is_positive(cell.y),
          "--cell-size must be a number above 0, or two of them as X,Y.");
  require(!input.cell_size || input.distance != Distance::ground,
          "--cell-size fixes the distances, so it cannot go with --distance ground.");
  require(is_positive(std::abs(input.z_factor.value_or(1))),
          "--z-factor must be a number other than 0.");
  require(input.band.value_or(1) >= 1, "--band counts from 1.");
  require(!input.band || !input.rgb, "--rgb reads bands 1 to 3, so it cannot go with --band.");
  require(is_positive(options.output.precision.value_or(1)),
          "--precision must be a number above 0.");

  const ExecutionOptions& execution = options.execution;
  require(execution.threads.value_or(1) >= 1 && execution.threads.value_or(1) <= 4096,
          "--threads must be from 1 to 4096.");
  require(execution.memory.value_or(1) >= 1,
          "--memory must be a size above 0, such as 500M or 2G.");
  require(execution.gpu >= 0, "--device cuda:N counts from 0.");
}

}  // namespace clino

// Built by scripts/fuzz. Any bytes must give a whole grid or an InputError.

#include <cstdint>
#include <cstdlib>

#include "clino/errors.hpp"
#include "io/text/text_grid.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    std::vector<double> cells;
    const clino::TextGrid grid =
        clino::parse_text_grid({data, data + size}, "fuzz", clino::store_in(cells));
    if (grid.cells.empty() || std::ssize(grid.cells) != grid.size.cells()) std::abort();
  } catch (const clino::InputError&) {
    return 0;
  }
  return 0;
}

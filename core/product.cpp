#include "core/product.hpp"

#include "core/text.hpp"

namespace clino {

bool Product::takes(std::string_view option) const {
  return has_word(parameters, option);
}

}  // namespace clino

#pragma once

// The parsing of a stack's --bands.

#include <memory>

#include "core/product.hpp"

namespace clino {

struct Band {
  std::string name;  // as it was typed
  const Product* product;
  // The job's stencil, with the band's kind and distance. Bands that one kernel call can compute
  // share the same one.
  std::shared_ptr<Stencil> parameters;
};

inline constexpr int most_bands = 100;

// Throws UsageError for a band that is misspelt, repeated, or has a kind or a distance that its
// product does not take.
std::vector<Band> bands_in(const Options& options);

}  // namespace clino

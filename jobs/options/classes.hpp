#pragma once

#include "jobs/request.hpp"

namespace clino {

// Returns the request for a product with those classes and colours. A product that has categories
// gets them as its classes. Throws UsageError if either list is wrong.
ProductRequest product_request(const Product& product, const std::vector<double>& classes,
                               const std::vector<std::string>& colours);

}  // namespace clino

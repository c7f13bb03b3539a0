#include "clino/clino.hpp"

#include "core/platform/machine.hpp"
#include "core/text.hpp"
#include "io/session.hpp"
#include "jobs/file_job.hpp"
#include "jobs/grade_job.hpp"
#include "jobs/options/option.hpp"
#include "kernels/backends.hpp"
#include "kernels/catalogue.hpp"
#include "kernels/cpu/kernels.hpp"

namespace clino {

Report slope_file(const Input& input, const std::string& output, const Options& options) {
  return derive_file("slope", input, output, options);
}

Report derive_file(std::string_view product, const Input& input, const std::string& output,
                   const Options& options) {
  return run_file_job(input, raster_request(product_named(product), output, options));
}

Report stats(const Input& input, const Options& options) {
  return run_file_job(input, stats_request(options));
}

Report stack_file(const Input& input, const std::string& output, const Options& options) {
  return run_file_job(input, stack_request(output, options));
}

Report grade(const Input& input, const Options& options) {
  return run_grade_job(input, grade_request(options));
}

std::vector<ProductName> products() {
  std::vector<ProductName> offered;
  for (const Product& product : all_products()) {
    offered.push_back({std::string(product.name), std::string(product.summary), {}});
    for (const Option& option : option_table()) {
      if (product.takes(option.name)) {
        offered.back().options.emplace_back(option.name);
      }
    }
  }
  return offered;
}

std::string without_secrets_of(const std::vector<std::string>& words, std::string text) {
  return hide_secrets_of(words, std::move(text));
}

std::string gdal_version() {
  return linked_gdal_version();
}

Devices devices() {
  GpuSearch gpus = find_gpus();
  return {cpu::target_name(), usable_cores(), std::move(gpus.found), std::move(gpus.why_none)};
}

std::string_view version() {
  return CLINO_VERSION;
}

}  // namespace clino

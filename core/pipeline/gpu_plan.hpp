#pragma once

#include "core/pipeline/plan.hpp"

namespace clino {

// The smallest window, in cells, that is planned for a GPU's codecs.
inline constexpr Index least_gpu_window = Index{1} << 20;

// Returns the bytes of device memory that one slot needs.
Index gpu_slot_bytes(const Plan& plan);

// Plans a pass in which the GPU decodes the input, with `block` as the output's block size. Returns
// nullopt if the GPU cannot decode the source, or if host or device memory is too small.
std::optional<Plan> plan_gpu_decoding(const PlanRequest& request, Index memory, Size block);

}  // namespace clino

#pragma once

#include "core/pipeline/plan.hpp"

namespace clino {

// In cells, for a GPU's codecs.
inline constexpr Index least_gpu_window = Index{1} << 20;

// Of device memory.
Index gpu_slot_bytes(const Plan& plan);

// Nothing if the GPU cannot decode the source, or not within the memory.
std::optional<Plan> plan_gpu_decoding(const PlanRequest& request, Index memory, Size block);

}  // namespace clino

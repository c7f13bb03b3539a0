#pragma once

// Arrays that need no pass: each layer is one task, whose results go straight to the caller's
// memory. Setting up a pass would take longer than computing a small array does.

#include "jobs/arrays/views.hpp"
#include "jobs/open_terrain.hpp"

namespace clino {

// Whether the layers are small, and nothing is wanted but their results on the CPU.
bool can_compute_directly(const OpenTerrain& terrain, const HeightView& heights, bool is_part);

// Returns the number of threads that it used.
int compute_directly(const OpenTerrain& terrain, const HeightView& heights,
                     std::span<const ResultView> out, const Placement& at, Warnings& warnings,
                     const Progress& progress);

// Returns the heights for a GPU kernel. Throws UsageError unless it can read them in place.
AnyHeights heights_on_device(const HeightView& heights, const Dem& dem, bool is_part);

// Queues the kernels on `stream`, from device memory to device memory, and returns without waiting.
void queue_on_device(const OpenTerrain& terrain, const HeightView& heights,
                     std::span<const ResultView> out, const std::optional<Placement>& placement,
                     CUstream_st* stream);

}  // namespace clino

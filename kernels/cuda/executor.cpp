#include "kernels/cuda/executor.hpp"

namespace clino::cuda {

StreamExecutor::StreamExecutor(int gpu, std::span<std::byte> memory, Workspaces& workspaces)
    : gpu_(gpu), memory_(memory), workspaces_(workspaces) {
  check(cudaSetDevice(gpu_), "selecting the GPU");
  workspace_ = workspaces.take();
  workspace_->mirror.room_for(memory.size());
}

// Waits for the stream: after an error elsewhere, copies may still be writing to memory that is
// about to be freed.
StreamExecutor::~StreamExecutor() {
  Releaser<cudaStreamSynchronize>()(stream());
  workspaces_.add(std::move(workspace_));
}

template <class T>
std::remove_const_t<T>* StreamExecutor::mirrored(T* host) const {
  return reinterpret_cast<std::remove_const_t<T>*>(
      workspace_->mirror.data() + (reinterpret_cast<const std::byte*>(host) - memory_.data()));
}

void StreamExecutor::pin() {
  if (pinned_) return;
  check(cudaHostRegister(memory_.data(), memory_.size(), cudaHostRegisterDefault),
        "pinning memory");
  pinned_.reset(memory_.data());
}

void StreamExecutor::copy(View<float> from, View<float> to) {
  pin();
  check(
      cudaMemcpy2DAsync(to.data, to.stride * sizeof(float), from.data, from.stride * sizeof(float),
                        from.width * sizeof(float), from.height, cudaMemcpyDefault, stream()),
      "copying results");
}

// Queues the copying or decoding of the heights, and points `heights` at the GPU's copy. Returns
// false if a file cannot be read.
template <class Height>
bool StreamExecutor::send(Heights<Height>& heights, std::byte* scratch) {
  View<const Height>& cells = heights.cells;
  const Halo& halo = heights.halo;
  const Height* first = &cells.at(-halo.left, -halo.top);
  const Height* last = &cells.at(cells.width + halo.right - 1, cells.height + halo.bottom - 1);
  const std::size_t bytes = (last + 1 - first) * sizeof(Height);
  const View<Height> on_device{mirrored(cells.data), cells.width, cells.height, cells.stride};
  cells = on_device.read_only();
  if (decoding_) {
    constexpr int byte_of_a_nan = 0xFF;
    check(cudaMemsetAsync(mirrored(first), byte_of_a_nan, bytes, stream()), "clearing heights");
    return workspace_->decoder.start(*decoding_, on_device, scratch, workspace_->staging, stream());
  }
  pin();
  check(cudaMemcpyAsync(mirrored(first), first, bytes, cudaMemcpyHostToDevice, stream()),
        "copying heights to the GPU");
  return true;
}

void StreamExecutor::start_with(const Task& task, const MetricField& metric,
                                const Offload& offload) {
  using Input = Offload::Input;
  offload_ = &offload;
  check(cudaSetDevice(gpu_), "selecting the GPU");  // CUDA's current device is per thread
  decoding_ = offload.input == Input::stored_blocks
                  ? std::make_unique<codecs::Decoding>(offload.blocks)
                  : nullptr;
  planes_.assign(task.planes.begin(), task.planes.end());
  workspace_->tallies.resize(std::max(workspace_->tallies.size(), planes_.size()));
  workspace_->weighted.resize(workspace_->tallies.size());
  workspace_->encoders.resize(workspace_->tallies.size());

  // The small copies go first, since a copy from unpinned memory may wait for the stream.
  const MetricView device_metric = workspace_->metric.upload(metric, stream());
  blanks_.assign(task.blanks.begin(), task.blanks.end());
  const Rect* blanks = workspace_->blanks.upload(blanks_, stream());
  Index scratch_bytes = decoding_ ? decoding_->scratch_bytes() : 0;
  for (std::size_t k = 0; k < planes_.size(); ++k) {
    Plane& plane = planes_[k];
    const Offload::Output& stages = offload.outputs[k];
    plane.out.data = mirrored(plane.out.data);
    if (plane.tally != nullptr) workspace_->tallies[k].upload(*plane.tally, stream());
    if (stages.weighs) {
      workspace_->weighted[k].upload(*plane.tally, plane.out.size(),
                                     {metric.view(), task.step.in_metres}, stream());
    }
    if (stages.encoding)
      scratch_bytes = std::max(scratch_bytes, DeviceEncoder::scratch_bytes(*stages.encoding));
    if (offload.input == Input::finished_cells) copy(task.planes[k].out, plane.out);
  }
  // Reserve enough for later windows too, because reallocating waits for all work on the GPU.
  std::byte* scratch = workspace_->scratch.room_for(
      scratch_bytes, decoding_ ? 2 * offload.blocks.most_decoded_bytes : 0);

  Task on_device = task;
  on_device.planes = planes_;
  declined_ = (offload.input == Input::host_heights || decoding_) &&
              !std::visit([&](auto& heights) { return send(heights, scratch); }, on_device.heights);
  const bool computes = offload.input != Input::finished_cells && !declined_;
  const bool counts_first = computes && planes_.front().tally != nullptr && blanks_.empty();
  if (counts_first)
    workspace_->tallies.front().compute_and_count(on_device, device_metric, stream());
  if (computes && !counts_first) compute(on_device, device_metric, stream());

  for (std::size_t k = 0; k < planes_.size() && !declined_; ++k) {
    const Plane& plane = planes_[k];
    const Offload::Output& stages = offload.outputs[k];
    blank(plane, blanks, std::ssize(blanks_), stream());
    if (plane.tally != nullptr && !(k == 0 && counts_first))
      workspace_->tallies[k].count(plane.out.read_only(), plane.nodata, device_metric, stream());
    if (stages.weighs) {
      workspace_->weighted[k].gather(plane.out.read_only(), plane.nodata, device_metric,
                                     workspace_->tallies[k].spans(), stream());
    }
    if (stages.returns_cells) copy(plane.out, task.planes[k].out);
    if (stages.encoding)
      workspace_->encoders[k].start(*stages.encoding, plane.out, scratch, stream());
  }
  check(cudaEventRecord(workspace_->done.get(), stream()), "computing");
}

// A stream that has failed counts as finished, and wait() reports the error.
bool StreamExecutor::finished() {
  return cudaEventQuery(workspace_->done.get()) != cudaErrorNotReady;
}

void StreamExecutor::wait() {
  check(cudaSetDevice(gpu_), "selecting the GPU");
  // Waiting on the event puts the thread to sleep. A window without codecs finishes too soon for
  // that to pay, so the thread waits on the stream instead.
  const bool slow = offload_->uses_codecs();
  check(slow ? cudaEventSynchronize(workspace_->done.get()) : cudaStreamSynchronize(stream()),
        "computing");
  declined_ = declined_ || (decoding_ && workspace_->decoder.declined(stream()));
  for (std::size_t k = 0; k < planes_.size() && !declined_; ++k) {
    if (planes_[k].tally != nullptr) workspace_->tallies[k].fetch(stream());
    declined_ = (offload_->outputs[k].weighs && !workspace_->weighted[k].fetch(stream())) ||
                (offload_->outputs[k].encoding && workspace_->encoders[k].declined(stream()));
  }
  if (declined_) throw Declined();
}

void StreamExecutor::store_blocks() {
  check(cudaSetDevice(gpu_), "selecting the GPU");
  for (std::size_t k = 0; k < planes_.size(); ++k) {
    if (const std::optional<Encoding>& encoding = offload_->outputs[k].encoding)
      workspace_->encoders[k].store(*encoding, workspace_->staging, stream());
  }
}

}  // namespace clino::cuda

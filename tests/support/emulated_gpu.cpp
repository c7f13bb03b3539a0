#include "tests/support/emulated_gpu.hpp"

#include <thread>

#include "core/pipeline/offload.hpp"
#include "kernels/backends.hpp"
#include "kernels/codecs/decoding.hpp"
#include "kernels/codecs/encode_work.hpp"
#include "kernels/weighted_totals/gathering.hpp"
#include "tests/support/raster.hpp"

#ifdef CLINO_HAS_CUDA
#include "kernels/cuda/executor.hpp"
#endif

namespace clino::testing {
namespace {

using namespace codecs;

class EmulatedExecutor final : public OffloadExecutor {
 public:
  void start_with(const Task& task, const MetricField& metric, const Offload& offload) override {
    const bool computes = offload.input != Offload::Input::finished_cells;
    declined_ = offload.input == Offload::Input::stored_blocks &&
                !std::visit([&](const auto& heights) { return decode(offload.blocks, heights); },
                            task.heights);
    if (declined_) return;
    if (computes) make_cpu_backend()->open_executor({})->start(task, metric);
    encoded_.clear();
    for (std::size_t k = 0; k < task.planes.size(); ++k) {
      const Plane& plane = task.planes[k];
      const auto& [encoding, weighs, returns_cells] = offload.outputs[k];
      if (weighs) declined_ |= !gather(plane, {metric.view(), task.step.in_metres});
      if (encoding) encoded_.push_back(encode(plane, *encoding));
      declined_ |=
          !encoded_.empty() && std::ranges::count(encoded_.back().sizes, codecs::declined) > 0;
      if (!returns_cells && computes) fill_cells(plane.out, -1.0F);  // as if they never came back
    }
  }

  void wait() override {
    if (declined_) throw Declined();
  }

  void store_blocks() override {
    for (const auto& [encoding, bytes, reduced, sizes] : encoded_) {
      const WindowBlocks layout(*encoding);
      for (Index k = 0; k < layout.count(); ++k) {
        encoding->store(
            {layout.index_of(k),
             std::as_bytes(std::span(bytes).subspan(k * layout.byte_room(), sizes[k])),
             std::span(reduced).subspan(k * layout.float_room(),
                                        sizes[k] > 0 ? layout.part_of(k).floats() : 0)});
      }
    }
  }

 private:
  struct Encoded {
    const Encoding* encoding;
    std::vector<Byte> bytes;
    std::vector<float> reduced;
    std::vector<int> sizes;
  };

  template <class Height>
  static bool decode(const StoredLayers& layers, const Heights<Height>& heights) {
    Decoding decoding(layers);
    std::vector<Byte> scratch(decoding.scratch_bytes());
    if (!decoding.read(std::as_writable_bytes(std::span(scratch).first(decoding.stored_bytes()))))
      return false;
    const View<const Height>& cells = heights.cells;
    const View<Height> out{const_cast<Height*>(cells.data), cells.width, cells.height,
                           cells.stride};
    fill_cells(out.part(grown(whole(out.size()), heights.halo)), not_a_number<Height>);
    DecodeProblems trouble{};
    decoding.decode(scratch.data(), decoding.blocks().data(), &trouble, out,
                    [](const auto& work, Index items) { run_on_host(work, items); });
    return !trouble.needs_the_cpu();
  }

  static bool gather(const Plane& plane, const Ground& ground) {
    weighted_totals::Gathering gathering(*plane.tally, plane.out.size(), ground);
    std::vector<Word> words(gathering.word_count());
    std::vector<Byte> bytes(gathering.byte_room());
    gathering.gather(plane.out.read_only(), plane.nodata, ground.metric,
                     {gathering.weighted().data(), gathering.batches().data(),
                      plane.tally->spans().data(), words.data(), bytes.data()},
                     [](const auto& work, Index items) { run_on_host(work, items); });
    if (words[weighted_totals::is_declined] != 0) return false;
    gathering.finish(words, std::span(bytes).first(words[weighted_totals::bytes_used]));
    return true;
  }

  static Encoded encode(const Plane& plane, const Encoding& encoding) {
    const WindowBlocks layout(encoding);
    const Index count = layout.count();
    Encoded made{&encoding, std::vector<Byte>(count * layout.byte_room()),
                 std::vector<float>(count * layout.float_room()), std::vector<int>(count)};
    Raster<float> cells(plane.out.size());
    copy_cells(plane.out, cells.view());
    std::vector<Token> tokens(count * layout.plain_bytes());
    run_on_host(PredictWork(encoding, cells.view(), made.bytes.data(), made.reduced.data(),
                            made.sizes.data()),
                count);
    run_on_host(DeflateWork{layout, made.bytes.data(), tokens.data(), made.sizes.data()}, count);
    return made;
  }

  std::vector<Encoded> encoded_;
  bool declined_ = false;
};

class CountingExecutor final : public OffloadExecutor {
 public:
  CountingExecutor(Device device, [[maybe_unused]] std::span<std::byte> memory, GpuCounts& counts)
      : counts_(counts) {
    if (device == Device::cpu) real_ = std::make_unique<EmulatedExecutor>();
#ifdef CLINO_HAS_CUDA
    if (device == Device::cpu) return;
    auto executor = std::make_unique<cuda::StreamExecutor>(0, memory, workspaces_);
    stall_ = [stream = executor->stream()] {
      const auto sleep = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(10)); };
      cuda::check(cudaLaunchHostFunc(stream, sleep, nullptr), "stalling");
    };
    real_ = std::move(executor);
#endif
  }

  void start_with(const Task& task, const MetricField& metric, const Offload& offload) override {
    const Offload::Output& first = offload.outputs.front();
    decodes_ = offload.input == Offload::Input::stored_blocks;
    encodes_ = first.encoding.has_value();
    gathers_ = first.weighs && !first.returns_cells;
    hand_off();
    real_->start_with(task, metric, offload);
  }
  bool finished() override { return real_->finished(); }
  void wait() override {
    hand_off();
    try {
      real_->wait();
    } catch (const Declined&) {
      ++counts_.declined;
      throw;
    }
    counts_.decoded += decodes_ ? 1 : 0;
    counts_.encoded += encodes_ ? 1 : 0;
    counts_.gathered += gathers_ ? 1 : 0;
  }
  void store_blocks() override {
    hand_off();
    real_->store_blocks();
  }

 private:
  void hand_off() {
    if (counts_.calls_until_failure-- <= 0) throw DeviceError("planted");
    stall_();
  }

  GpuCounts& counts_;
#ifdef CLINO_HAS_CUDA
  cuda::Workspaces workspaces_;
#endif
  std::unique_ptr<OffloadExecutor> real_;
  std::function<void()> stall_ = [] {};
  bool decodes_ = false;
  bool encodes_ = false;
  bool gathers_ = false;
};

class CountingBackend final : public Backend {
 public:
  CountingBackend(Device device, GpuCounts& counts, Index memory)
      : device_(device), counts_(counts), memory_(memory) {}

  std::unique_ptr<Executor> open_executor(std::span<std::byte> memory) override {
    return std::make_unique<CountingExecutor>(device_, memory, counts_);
  }
  [[nodiscard]] DeviceUsed used() const override { return {Device::cuda, "counting"}; }
  [[nodiscard]] Index codec_memory() override { return memory_; }

 private:
  Device device_;
  GpuCounts& counts_;
  Index memory_;
};

}  // namespace

DevicePolicy machine_with_gpu(Device device, GpuCounts& counts, Index memory) {
  DevicePolicy machine = this_machine();
  machine.cuda = [=, &counts](int) {
    return std::make_unique<CountingBackend>(device, counts, memory);
  };
  machine.gpu_count = [] { return 1; };
  return machine;
}

}  // namespace clino::testing

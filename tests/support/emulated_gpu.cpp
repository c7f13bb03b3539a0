#include "tests/support/emulated_gpu.hpp"

#include <thread>

#include "kernels/backends.hpp"
#include "kernels/codecs/decoding.hpp"
#include "kernels/codecs/encode_work.hpp"
#include "kernels/details/gathering.hpp"
#include "tests/support/raster.hpp"

#ifdef CLINO_HAS_CUDA
#include "kernels/cuda/lane.hpp"
#endif

namespace clino::testing {
namespace {

using namespace codecs;

class EmulatedLane final : public BackendLane {
 public:
  void start(const Task& task, const MetricField& metric) override {
    planes_ = task.planes;
    declined_ = task.stored != nullptr &&
                !std::visit([&](const auto& heights) { return decode(*task.stored, heights); },
                            task.heights);
    if (declined_) return;
    if (!task.encode_only) make_cpu_backend()->open_lane({})->start(task, metric);
    encoded_.clear();
    for (const Plane& plane : planes_) {
      if (plane.details_wanted) declined_ |= !gather(plane, {metric.view(), task.step.in_metres});
      if (plane.encoding != nullptr) encoded_.push_back(encode(plane));
      declined_ |=
          !encoded_.empty() && std::ranges::count(encoded_.back().sizes, codecs::declined) > 0;
      if (!plane.cells_wanted && !task.encode_only)
        fill_cells(plane.out, -1.0F);  // as if they never came back
    }
  }
  bool finished() override { return true; }
  void wait() override {}
  [[nodiscard]] bool declined() const override { return declined_; }

  bool store_blocks() override {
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
    return true;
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
    Trouble trouble{};
    decoding.decode(scratch.data(), decoding.blocks().data(), &trouble, out,
                    [](const auto& work, Index items) { run_on_host(work, items); });
    return !trouble.needs_the_cpu();
  }

  static bool gather(const Plane& plane, const Ground& ground) {
    details::Gathering gathering(*plane.tally, plane.out.size(), ground);
    std::vector<Word> words(gathering.word_count());
    std::vector<Byte> bytes(gathering.byte_room());
    gathering.gather(plane.out.read_only(), plane.nodata, ground.metric,
                     {gathering.weighted().data(), gathering.batches().data(),
                      plane.tally->spans().data(), words.data(), bytes.data()},
                     [](const auto& work, Index items) { run_on_host(work, items); });
    if (words[details::is_declined] != 0) return false;
    gathering.finish(words, std::span(bytes).first(words[details::bytes_used]));
    return true;
  }

  static Encoded encode(const Plane& plane) {
    const WindowBlocks layout(*plane.encoding);
    const Index count = layout.count();
    Encoded made{plane.encoding, std::vector<Byte>(count * layout.byte_room()),
                 std::vector<float>(count * layout.float_room()), std::vector<int>(count)};
    Raster<float> cells(plane.out.size());
    copy_cells(plane.out, cells.view());
    std::vector<Token> tokens(count * layout.plain_bytes());
    run_on_host(PredictWork(*plane.encoding, cells.view(), made.bytes.data(), made.reduced.data(),
                            made.sizes.data()),
                count);
    run_on_host(DeflateWork{layout, made.bytes.data(), tokens.data(), made.sizes.data()}, count);
    return made;
  }

  std::span<const Plane> planes_;
  std::vector<Encoded> encoded_;
  bool declined_ = false;
};

class CountingLane final : public BackendLane {
 public:
  CountingLane(Device device, [[maybe_unused]] std::span<std::byte> memory, GpuCounts& counts)
      : counts_(counts) {
    if (device == Device::cpu) real_ = std::make_unique<EmulatedLane>();
#ifdef CLINO_HAS_CUDA
    if (device == Device::cpu) return;
    auto lane = std::make_unique<cuda::Lane>(0, memory, workspaces_);
    stall_ = [stream = lane->stream()] {
      const auto sleep = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(10)); };
      cuda::check(cudaLaunchHostFunc(stream, sleep, nullptr), "stalling");
    };
    real_ = std::move(lane);
#endif
  }

  void start(const Task& task, const MetricField& metric) override {
    decodes_ = task.stored != nullptr;
    encodes_ = task.planes.front().encoding != nullptr;
    gathers_ = task.planes.front().details_wanted && !task.planes.front().cells_wanted;
    hand_off();
    real_->start(task, metric);
  }
  bool finished() override { return real_->finished(); }
  void wait() override {
    hand_off();
    real_->wait();
    counts_.declined += declined() ? 1 : 0;
    counts_.decoded += decodes_ && !declined() ? 1 : 0;
    counts_.encoded += encodes_ && !declined() ? 1 : 0;
    counts_.gathered += gathers_ && !declined() ? 1 : 0;
  }
  [[nodiscard]] bool declined() const override { return real_->declined(); }
  bool store_blocks() override {
    hand_off();
    return real_->store_blocks();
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
  std::unique_ptr<BackendLane> real_;
  std::function<void()> stall_ = [] {};
  bool decodes_ = false;
  bool encodes_ = false;
  bool gathers_ = false;
};

class CountingBackend final : public Backend {
 public:
  CountingBackend(Device device, GpuCounts& counts, Index memory)
      : device_(device), counts_(counts), memory_(memory) {}

  std::unique_ptr<BackendLane> open_lane(std::span<std::byte> memory) override {
    return std::make_unique<CountingLane>(device_, memory, counts_);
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

#include "kernels/cuda/device_codecs.hpp"

#include "kernels/cuda/kernels.hpp"

namespace clino::cuda {
namespace {

using namespace codecs;

// Consecutive encoded blocks that are copied to the host together. The staging buffer holds a row
// of floats for each block, followed by a row of bytes for each block.
struct Group {
  Index first = 0;
  Index count = 0;
  Index float_pitch = 0;  // in bytes
  Index byte_pitch = 0;

  [[nodiscard]] std::size_t bytes() const { return count * (float_pitch + byte_pitch); }
};

// Blocks that the encoder omitted (size 0) are never grouped with encoded blocks, since nothing was
// written for them.
std::vector<Group> groups_of(const WindowBlocks& layout, const std::vector<int>& sizes) {
  std::vector<Group> groups;
  for (Index k = 0; k < layout.count(); ++k) {
    const Index floats = sizes[k] > 0 ? layout.part_of(k).floats() : 0;
    const Group own{k, 1, floats * Index{sizeof(float)}, round_up(sizes[k], sizeof(float))};
    if (!groups.empty()) {
      Group& last = groups.back();
      const Group both{last.first, last.count + 1, own.float_pitch,
                       std::max(last.byte_pitch, own.byte_pitch)};
      if (last.float_pitch == own.float_pitch && (last.byte_pitch > 0) == (own.byte_pitch > 0) &&
          both.bytes() <= Staging::usual_bytes) {
        last = both;
        continue;
      }
    }
    groups.push_back(own);
  }
  return groups;
}

}  // namespace

template <class Height>
bool DeviceDecoder::start(Decoding& decoding, View<Height> heights, std::byte* scratch,
                          Staging& staging, cudaStream_t stream) {
  const PlacedBlock* blocks = blocks_.upload(decoding.blocks(), stream);
  DecodeProblems* trouble = trouble_.room_for(1);
  check(cudaMemsetAsync(trouble, 0, sizeof *trouble, stream), "clearing a flag");

  staging.make_room(Staging::usual_bytes);
  const std::size_t size = decoding.stored_bytes();
  for (std::size_t sent = 0, turn = 0; sent < size; ++turn) {
    const auto part = staging.buffer(turn).first(std::min(size - sent, Staging::usual_bytes));
    if (!decoding.read(part)) return false;
    check(cudaMemcpyAsync(scratch + sent, part.data(), part.size(), cudaMemcpyHostToDevice, stream),
          "copying blocks to the GPU");
    staging.mark(turn, stream);
    sent += part.size();
  }
  decoding.decode(reinterpret_cast<Byte*>(scratch), blocks, trouble, heights,
                  [&](const auto& work, Index items) { run_on_teams(work, items, stream); });
  return true;
}

template bool DeviceDecoder::start(Decoding&, View<float>, std::byte*, Staging&, cudaStream_t);
template bool DeviceDecoder::start(Decoding&, View<double>, std::byte*, Staging&, cudaStream_t);

bool DeviceDecoder::declined(cudaStream_t stream) const {
  DecodeProblems trouble{};
  trouble_.fetch({&trouble, 1}, stream);
  return trouble.needs_the_cpu();
}

Index DeviceEncoder::scratch_bytes(const Encoding& encoding) {
  const WindowBlocks layout(encoding);
  return layout.count() * layout.plain_bytes() * Index{sizeof(Token)};
}

void DeviceEncoder::start(const Encoding& encoding, View<float> cells, std::byte* scratch,
                          cudaStream_t stream) {
  const WindowBlocks layout(encoding);
  const Index count = layout.count();
  Byte* bytes = bytes_.room_for(count * layout.byte_room());
  float* reduced = reduced_.room_for(count * layout.float_room());
  int* sizes = sizes_.room_for(count);
  sizes_on_host_.resize(count);
  // A group's copy reads as many bytes from every block as from its largest, so clear the padding.
  check(cudaMemsetAsync(bytes, 0, count * layout.byte_room(), stream), "clearing blocks");
  run_on_teams(PredictWork(encoding, cells, bytes, reduced, sizes), count, stream);
  run_on_teams(DeflateWork{layout, bytes, reinterpret_cast<Token*>(scratch), sizes}, count, stream);
}

bool DeviceEncoder::declined(cudaStream_t stream) {
  sizes_.fetch(sizes_on_host_, stream);
  return std::count(sizes_on_host_.begin(), sizes_on_host_.end(), codecs::declined) > 0;
}

void DeviceEncoder::store(const Encoding& encoding, Staging& staging, cudaStream_t stream) const {
  const WindowBlocks layout(encoding);
  const std::vector<Group> groups = groups_of(layout, sizes_on_host_);
  const Index float_room = layout.float_room() * Index{sizeof(float)};
  staging.make_room(std::max<std::size_t>(Staging::usual_bytes, layout.byte_room() + float_room));
  const auto fetch = [&](std::size_t turn) {
    const Group& group = groups[turn];
    const auto rows = [&](std::byte* to, Index pitch, const void* all, Index room) {
      if (pitch == 0) return;
      check(cudaMemcpy2DAsync(to, pitch, static_cast<const std::byte*>(all) + group.first * room,
                              room, pitch, group.count, cudaMemcpyDeviceToHost, stream),
            "copying blocks from the GPU");
    };
    std::byte* buffer = staging.buffer(turn).data();
    rows(buffer, group.float_pitch, reduced_.data(), float_room);
    rows(buffer + group.count * group.float_pitch, group.byte_pitch, bytes_.data(),
         layout.byte_room());
    staging.mark(turn, stream);
  };
  fetch(0);
  for (std::size_t turn = 0; turn < groups.size(); ++turn) {
    if (turn + 1 < groups.size()) fetch(turn + 1);
    const auto [first, count, float_pitch, byte_pitch] = groups[turn];
    const std::byte* buffer = staging.buffer(turn).data();
    for (Index k = 0; k < count; ++k) {
      encoding.store({layout.index_of(first + k),
                      {buffer + count * float_pitch + k * byte_pitch,
                       static_cast<std::size_t>(sizes_on_host_[first + k])},
                      {reinterpret_cast<const float*>(buffer + k * float_pitch),
                       float_pitch / sizeof(float)}});
    }
  }
}

}  // namespace clino::cuda

#pragma once

#include "core/pipeline/sink.hpp"
#include "core/pipeline/task.hpp"

namespace clino {

// A sink that writes results into a caller's host buffer. It keeps no state between windows, so one
// class serves as both the sink and its writers.
class ArraySink final : public Sink, public WindowWriter {
 public:
  // `for_cpu` means that the backend can write straight to the caller's buffer. A GPU cannot,
  // because it needs pinned memory.
  ArraySink(View<float> out, bool for_cpu) : out_(out), for_cpu_(for_cpu) {}

  std::unique_ptr<WindowWriter> open_writer() override {
    return std::make_unique<ArraySink>(*this);
  }
  [[nodiscard]] std::optional<View<float>> results_in_place() const override {
    return for_cpu_ ? std::optional(out_) : std::nullopt;
  }

  void encode(const Rect& window, View<float> cells) override {
    if (const View<float> to = out_.part(window); to.data != cells.data) copy_cells(cells, to);
  }
  void encode_void(const Rect& window) override {
    fill_cells(out_.part(window), not_a_number<float>);
  }

 private:
  View<float> out_;
  bool for_cpu_;
};

}  // namespace clino

#pragma once

// A pipeline between two rasters in memory, with a hook at every stage.

#include <atomic>
#include <functional>

#include "core/pipeline/pipeline.hpp"
#include "kernels/catalogue.hpp"
#include "tests/support/raster.hpp"

namespace clino::testing {

enum class Stage { read, start, wait, encode, write };

class MemoryJob : Source, Sink, Backend {
 public:
  MemoryJob(const Raster<float>& heights, Backend& backend)
      : result(heights.size, -1), writes(heights.size), heights_(heights), backend_(backend) {
    request.source = {.size = heights.size, .block = {16, 16}};
  }

  void run(const MetricSource& metric_source, const Progress& progress = {}) {
    const Plan plan = make_plan(request);
    run_pipeline(
        {plan,
         *this,
         metric_source,
         stencil,
         *this,
         {{.product = &product_named("slope"), .sinks = {this}, .totals = totals, .zones = zones}}},
        progress);
  }

  PlanRequest request;
  Stencil stencil;
  Totals* totals = nullptr;
  Zones* zones = nullptr;
  std::function<void(Stage, const Rect&)> hook = [](Stage, const Rect&) {};
  Raster<float> result;
  Raster<int> writes;  // how often each cell was written

 private:
  [[nodiscard]] SourceLayout layout() const override { return request.source; }

  bool read(const Rect& area, const HeightBuffer& cells) override {
    hook(Stage::read, area);
    std::visit([&](auto view) { copy_cells(heights_.view().part(area), view); }, cells);
    return true;
  }

  struct Computing final : Executor {
    Computing(MemoryJob& owner, std::unique_ptr<Executor> real)
        : job(owner), executor(std::move(real)) {}
    void start(const Task& task, const MetricField& metric) override {
      job.hook(Stage::start, {});
      executor->start(task, metric);
    }
    // Sometimes late, as a GPU would be.
    bool finished() override { return job.polls_++ % 3 == 0 && executor->finished(); }
    void wait() override {
      job.hook(Stage::wait, {});
      executor->wait();
    }
    MemoryJob& job;
    std::unique_ptr<Executor> executor;
  };

  std::unique_ptr<Executor> open_executor(std::span<std::byte> memory) override {
    return std::make_unique<Computing>(*this, backend_.open_executor(memory));
  }
  [[nodiscard]] DeviceUsed used() const override { return backend_.used(); }

  struct Writing final : WindowWriter {
    explicit Writing(MemoryJob& owner) : job(owner) {}
    void encode(const Rect& window, View<float> results) override {
      job.hook(Stage::encode, window);
      area = window;
      copy = tabulate<float>(window.size(), [&](Index x, Index y) { return results.at(x, y); });
    }
    void encode_void(const Rect& /*window*/) override {
      throw std::logic_error("no area is empty");
    }
    void write() override {
      job.hook(Stage::write, area);
      copy_cells(copy.view(), job.result.view().part(area));
      for (Index y = area.y; y < area.bottom(); ++y) {
        for (Index x = area.x; x < area.right(); ++x) ++job.writes.at(x, y);
      }
    }
    MemoryJob& job;
    Rect area;
    Raster<float> copy;
  };

  std::unique_ptr<WindowWriter> open_writer() override { return std::make_unique<Writing>(*this); }

  const Raster<float>& heights_;
  Backend& backend_;
  std::atomic<unsigned> polls_ = 0;
};

}  // namespace clino::testing

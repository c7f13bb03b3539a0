#pragma once

#include <memory>
#include <optional>

#include "clino/options.hpp"
#include "core/pipeline/backend.hpp"
#include "core/pipeline/plan.hpp"
#include "core/pipeline/sink.hpp"
#include "core/warnings.hpp"
#include "io/output/format.hpp"
#include "io/publish/commit.hpp"

namespace clino {

// All that is settled of an output raster before its cells are known.
struct RasterSpec {
  std::string path;
  bool overwrite = false;
  Format format;
  Description description;
  IfBusy if_busy = IfBusy::refuse;
};

OutputSpec output_spec(const std::string& path, const Format& format);

// What a format's writer asks of the plan.
struct WriterNeeds {
  std::optional<Size> block;
  Index copies;  // of a window, that it may hold at once
  std::optional<int> most_threads;
  bool gpu_can_encode;
  bool in_order;  // whether windows must be written one by one
};

WriterNeeds needs_of(const Format& format);

class BlockSink;
class Pyramid;
class TiffWriter;

// Writes a raster until it is ready for its commit to publish.
class RasterWriter {
 public:
  // Claims the path and the disk space, and writes the header.
  RasterWriter(const RasterSpec& spec, const Plan& plan, Commit& commit, Warnings& warnings);
  ~RasterWriter();

  Sink& sink();

  // What a GPU needs to take the sink's place, if one can.
  [[nodiscard]] std::optional<Encoding> encoding() const;

  // Once the sink has had every window. Any `gpu` may encode
  // overviews.
  void finish(const Metadata& late_metadata, const Progress& keep_going, Backend* gpu);

 private:
  // The output itself, or the plain GeoTIFF that a driver copies.
  [[nodiscard]] std::filesystem::path tiff_path() const;

  Format format_;
  Warnings& warnings_;
  int threads_;
  bool has_late_metadata_;
  StagedFile& staged_;
  std::unique_ptr<TiffWriter> writer_;
  std::unique_ptr<Pyramid> pyramid_;
  std::unique_ptr<BlockSink> sink_;  // unless there is a pyramid
};

}  // namespace clino

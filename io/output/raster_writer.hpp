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

// Everything about an output raster that is decided before its cells are computed.
struct RasterSpec {
  std::string path;
  bool overwrite = false;
  Format format;
  Description description;
  IfBusy if_busy = IfBusy::refuse;
};

OutputSpec output_spec(const std::string& path, const Format& format);

// The constraints that a format's writer puts on the plan.
struct WriterNeeds {
  std::optional<Size> block;
  Index copies;  // how many copies of a window the writer may hold at once
  std::optional<int> most_threads;
  bool gpu_can_encode;
  bool in_order;  // whether windows must be written one by one
};

WriterNeeds needs_of(const Format& format);

class BlockSink;
class Pyramid;
class TiffWriter;

// Builds an output raster in scratch space, ready for its Commit to publish.
class RasterWriter {
 public:
  // Claims the path and the disk space, and writes the header.
  RasterWriter(const RasterSpec& spec, const Plan& plan, Commit& commit, Warnings& warnings);
  ~RasterWriter();

  Sink& sink();

  // Returns what a GPU needs to encode the blocks instead of the sink, or nullopt if a GPU cannot.
  [[nodiscard]] std::optional<Encoding> encoding() const;

  // Completes the file. Call this after the sink has received every window. `gpu`, if not null, may
  // encode the overviews.
  void finish(const Metadata& late_metadata, const Progress& keep_going, Backend* gpu);

 private:
  // The TIFF that the blocks go to: the output itself, or the plain GeoTIFF that a driver converts.
  [[nodiscard]] std::filesystem::path tiff_path() const;

  Format format_;
  Warnings& warnings_;
  int threads_;
  bool has_late_metadata_;
  StagedFile& staged_;
  std::unique_ptr<TiffWriter> writer_;
  std::unique_ptr<Pyramid> pyramid_;
  std::unique_ptr<BlockSink> sink_;  // null if there is a pyramid
};

}  // namespace clino

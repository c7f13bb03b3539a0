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
  std::vector<CellFormat>
      band_cells;  // for a stack, whose bands are rounded and reduced in their own ways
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
class BlockStore;
class Pyramid;
class TiffWriter;

// Builds an output raster in scratch space, ready for its Commit to publish.
class RasterWriter {
 public:
  // Claims the path and the disk space, and writes the header.
  RasterWriter(const RasterSpec& spec, const Plan& plan, Commit& commit, Warnings& warnings);
  ~RasterWriter();

  // Bands count from 0.
  Sink& sink(int band);

  // Returns what a GPU needs to encode the blocks instead of the sink, or nullopt if a GPU cannot.
  [[nodiscard]] std::optional<Encoding> encoding(int band) const;

  // Completes the file. Call this after the sinks have received every window. `late_metadata` has
  // an element for each band. `gpu`, if not null, may encode the overviews.
  void finish(const std::vector<Metadata>& late_metadata, const Progress& keep_going, Backend* gpu);

 private:
  // The TIFF that the blocks go to: the output itself, or the plain GeoTIFF that a driver converts.
  [[nodiscard]] Path tiff_path() const;
  [[nodiscard]] BlockSink& block_sink(int band) const;

  Format format_;
  Warnings& warnings_;
  int threads_;
  bool has_late_metadata_;
  StagedFile& staged_;
  std::unique_ptr<TiffWriter> writer_;
  std::unique_ptr<BlockStore> store_;  // for the pyramids
  // For each band, a COG has a pyramid, and any other file has a sink.
  std::vector<std::unique_ptr<Pyramid>> pyramids_;
  std::vector<std::unique_ptr<BlockSink>> sinks_;
};

}  // namespace clino

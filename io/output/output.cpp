#include "io/output/output.hpp"

#include "io/output/driver_copy.hpp"
#include "io/output/late_metadata.hpp"
#include "io/output/pyramid.hpp"
#include "io/output/skeleton.hpp"

namespace clino {

struct Output::State {
  std::string path;
  OutputOptions options;
  Warnings& warnings;
  Format format;
  TiffLayout layout;  // of the output itself, or of the plain GeoTIFF that a driver copies
  bool dense = true;
  int threads = 1;
  bool has_late_metadata = false;

  std::unique_ptr<Staging> staging;
  std::unique_ptr<TiffWriter> writer;
  std::unique_ptr<Pyramid> pyramid;
  std::unique_ptr<TileSink> sink;

  [[nodiscard]] std::filesystem::path tiff_path() const {
    return format.own ? staging->file() : staging->scratch("plain.tif");
  }
};

Output::Output(std::string path, const OutputOptions& options, const CellFormat& cells,
               Warnings& warnings) {
  const Format format = choose_format(path, options, cells);
  state_ = std::make_unique<State>(
      State{std::move(path), options, warnings, format, format.own.value_or(TiffLayout{})});
}

Output::~Output() = default;

void Output::shape(PlanRequest& request) const {
  const TiffLayout& layout = state_->layout;
  if (layout.tile) request.tile = layout.tile;
  request.sink_copies += layout.compression.codec == Codec::none ? 1 : 4;
  request.threads = std::min(request.threads, state_->format.threads.value_or(request.threads));
}

void Output::claim(const InputFiles& inputs, Size size, double stored_fraction) {
  State& state = *state_;
  const TiffLayout& layout = state.layout;
  state.staging = std::make_unique<Staging>(state.path, state.options.overwrite, inputs);
  state.dense = !layout.sparse.value_or(stored_fraction < 1);

  // A lower bound. Even flat ground seldom compresses a thousandfold.
  const bool compressed = layout.compression.codec != Codec::none;
  double bytes = static_cast<double>(size.cells() * state.format.cells.cell_bytes()) *
                 (state.dense ? 1 : stored_fraction);
  if (compressed || layout.sparse.value_or(false)) bytes /= 1000;
  if (layout.cloud_optimised) bytes *= 2;  // the tiles wait in scratch files
  state.staging->require_space(bytes,
                               !compressed && state.format.own
                                   ? "; --co COMPRESS=DEFLATE with --precision makes it smaller"
                                   : "");
}

Sink& Output::open(const Description& description, const Plan& plan) {
  State& state = *state_;
  const TiffLayout& layout = state.layout;
  state.threads = plan.threads;
  write_skeleton(state.tiff_path(), state.path, description, state.format.cells, layout, plan.tile);
  state.has_late_metadata = description.late_bytes > 0;
  state.writer =
      std::make_unique<TiffWriter>(state.tiff_path(), state.path, layout.cloud_optimised);
  if (state.format.own && state.staging->replaces()) state.writer->file().write_behind();

  TileRules rules{
      {description.place.size, plan.tile}, layout.compression, layout.sparse, state.format.cells};
  if (layout.cloud_optimised) {
    state.pyramid = std::make_unique<Pyramid>(
        *state.staging, level_sizes(description.place.size, layout, plan.tile), rules);
    return state.pyramid->sink();
  }
  rules.cells.reduction = Reduction::none;
  if (state.dense && layout.compression.codec == Codec::none) {
    const Index bytes = rules.tiles.count() * plan.tile.cells() * rules.cells.cell_bytes();
    state.staging->require_space(static_cast<double>(bytes), "");  // now with the tiles' padding
    // Aligned writes let the page cache use its large pages. The gap is under half a percent.
    constexpr Index alignment = Index{256} << 10;
    if (bytes > 200 * alignment) state.writer->file().align(alignment);
    state.writer->file().reserve(bytes);
  }
  state.sink =
      std::make_unique<TileSink>(rules, [writer = state.writer.get()](const EncodedTile& tile) {
        writer->write(tile.index, tile.bytes);
      });
  return *state.sink;
}

Staging& Output::finish(const Metadata& late_metadata, const Progress& keep_going) {
  State& state = *state_;
  if (state.pyramid) {
    state.pyramid->make_overviews(state.threads, keep_going);
    state.pyramid->write_to(*state.writer, keep_going);
  }
  state.writer->close();
  if (state.has_late_metadata) write_late_metadata(state.tiff_path(), state.path, late_metadata);
  if (!state.format.own)
    copy_with_driver(state.tiff_path(), state.format, *state.staging, state.warnings, keep_going);
  return *state.staging;
}

}  // namespace clino

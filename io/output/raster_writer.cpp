#include "io/output/raster_writer.hpp"

#include "io/output/driver_copy.hpp"
#include "io/tiff/late_metadata.hpp"
#include "io/tiff/pyramid.hpp"
#include "io/tiff/skeleton.hpp"

namespace clino {
namespace {

// Returns a lower bound on the disk space needed. Even flat ground seldom compresses a
// thousandfold.
double least_bytes(const TiffLayout& layout, double stored_bytes) {
  if (layout.compression.codec != Codec::none || layout.sparse.value_or(false))
    stored_bytes /= 1000;
  return layout.cloud_optimised ? 2 * stored_bytes
                                : stored_bytes;  // a COG also needs scratch space
}

StagedFile& staged_for(const RasterSpec& raster, Commit& commit) {
  OutputSpec spec = output_spec(raster.path, raster.format);
  spec.overwrite = raster.overwrite;
  spec.if_busy = raster.if_busy;
  return commit.stage(spec);
}

}  // namespace

OutputSpec output_spec(const std::string& path, const Format& format) {
  const auto table = format.options.find("RASTER_TABLE");
  return {.path = path,
          .driver = format.driver,
          .options = format.options,
          .is_raster = true,
          .layer = table != format.options.end() ? table->second : ""};
}

WriterNeeds needs_of(const Format& format) {
  const TiffLayout layout = format.own.value_or(TiffLayout());
  return {layout.block, layout.compression.codec == Codec::none ? 1 : 4, format.threads,
          gpu_can_encode(layout.compression, layout.block.value_or(Size())),
          !layout.cloud_optimised};
}

RasterWriter::RasterWriter(const RasterSpec& spec, const Plan& plan, Commit& commit,
                           Warnings& warnings)
    : format_(spec.format),
      warnings_(warnings),
      threads_(plan.threads),
      has_late_metadata_(spec.description.late_metadata_bytes > 0),
      staged_(staged_for(spec, commit)) {
  const TiffLayout layout = format_.own.value_or(TiffLayout());
  const Size size = spec.description.place.size;
  const double stored_fraction = plan.source.stored_fraction;
  const bool dense = !layout.sparse.value_or(stored_fraction < 1);
  const bool compressed = layout.compression.codec != Codec::none;
  const auto raw_bytes = static_cast<double>(size.cells() * format_.cells.cell_bytes());
  staged_.scratch().require_space(least_bytes(layout, raw_bytes * (dense ? 1 : stored_fraction)),
                                  !compressed && format_.own
                                      ? "; --co COMPRESS=DEFLATE with --precision makes it smaller"
                                      : "");

  rehearse_copy(spec.description, format_, staged_.scratch() / "trial", spec.path);
  write_skeleton(tiff_path(), spec.path, spec.description, format_.cells, layout,
                 plan.output_block);
  writer_ = std::make_unique<TiffWriter>(tiff_path(), spec.path, layout.cloud_optimised);
  if (format_.own && staged_.replaces()) writer_->file().write_behind();

  BlockRules rules{{size, plan.output_block}, layout.compression, layout.sparse, format_.cells};
  if (layout.cloud_optimised) {
    pyramid_ =
        std::make_unique<Pyramid>(staged_, level_sizes(size, layout, plan.output_block), rules);
    return;
  }
  rules.cells.reduction = Reduction::none;
  if (dense && !compressed) {
    const Index bytes = rules.blocks.count() * plan.output_block.cells() * rules.cells.cell_bytes();
    staged_.scratch().require_space(static_cast<double>(bytes),
                                    "");  // includes the blocks' padding
    // Aligned writes let the page cache use large pages. The padding is under 0.5% of the file.
    constexpr Index alignment = Index{256} << 10;
    if (bytes > 200 * alignment) writer_->file().align(alignment);
    writer_->file().reserve(bytes);
  }
  sink_ = std::make_unique<BlockSink>(
      rules, [this](const EncodedBlock& block) { writer_->write(block.index, block.bytes); });
}

RasterWriter::~RasterWriter() = default;

Sink& RasterWriter::sink() {
  return pyramid_ ? pyramid_->sink() : *sink_;
}

std::optional<Encoding> RasterWriter::encoding() const {
  return (pyramid_ ? pyramid_->sink() : *sink_).encoding();
}

std::filesystem::path RasterWriter::tiff_path() const {
  return format_.own ? staged_.file() : staged_.scratch() / "plain.tif";
}

void RasterWriter::finish(const Metadata& late_metadata, const Progress& keep_going, Backend* gpu) {
  if (pyramid_) {
    pyramid_->make_overviews(threads_, gpu, keep_going);
    pyramid_->write_to(*writer_, threads_, keep_going);
  }
  writer_->close();
  if (has_late_metadata_) write_late_metadata(tiff_path(), staged_.output(), late_metadata);
  if (!format_.own)
    copy_with_driver(tiff_path(), format_, staged_.file(), staged_.output(), threads_, warnings_,
                     keep_going);
}

}  // namespace clino

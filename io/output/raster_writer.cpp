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
  for (const Description& band : raster.description.bands)
    spec.variables.push_back(variable_name_of(band.band_name));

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
  const int bands = spec.description.band_count();
  const auto raw_bytes = static_cast<double>(size.cells() * format_.cells.cell_bytes() * bands);
  staged_.scratch().require_space(least_bytes(layout, raw_bytes * (dense ? 1 : stored_fraction)),
                                  !compressed && format_.own
                                      ? "; --co COMPRESS=DEFLATE with --precision makes it smaller"
                                      : "");

  rehearse_copy(spec.description, format_, staged_.scratch() / "trial", spec.path);
  write_skeleton(tiff_path(), spec.path, spec.description, format_.cells, layout,
                 plan.output_block);
  writer_ = std::make_unique<TiffWriter>(tiff_path(), spec.path, layout.cloud_optimised);
  if (format_.own && staged_.replaces()) writer_->file().write_behind();

  const Tiling blocks{size, plan.output_block};
  if (layout.cloud_optimised) store_ = std::make_unique<BlockStore>(staged_);
  for (int band = 0; band < bands; ++band) {
    BlockRules rules{blocks, layout.compression, layout.sparse,
                     spec.band_cells.empty() ? format_.cells : spec.band_cells[band]};
    if (store_) {
      pyramids_.push_back(
          std::make_unique<Pyramid>(*store_, level_sizes(size, layout, plan.output_block), rules));
      continue;
    }
    rules.cells.reduction = Reduction::none;
    sinks_.push_back(std::make_unique<BlockSink>(
        rules, [this, first = band * blocks.count()](const EncodedBlock& block) {
          writer_->write(first + block.index, block.bytes);
        }));
  }
  if (dense && !compressed && !store_) {
    const Index bytes =
        blocks.count() * plan.output_block.cells() * format_.cells.cell_bytes() * bands;
    staged_.scratch().require_space(static_cast<double>(bytes),
                                    "");  // includes the blocks' padding
    // Aligned writes let the page cache use large pages. The padding is under 0.5% of the file.
    constexpr Index alignment = Index{256} << 10;
    if (bytes > 200 * alignment) writer_->file().align(alignment);
    writer_->file().reserve(bytes);
  }
}

RasterWriter::~RasterWriter() = default;

BlockSink& RasterWriter::block_sink(int band) const {
  return store_ ? pyramids_.at(band)->sink() : *sinks_.at(band);
}

Sink& RasterWriter::sink(int band) {
  return block_sink(band);
}

std::optional<Encoding> RasterWriter::encoding(int band) const {
  return block_sink(band).encoding();
}

Path RasterWriter::tiff_path() const {
  return format_.own ? staged_.file() : staged_.scratch() / "plain.tif";
}

void RasterWriter::finish(const std::vector<Metadata>& late_metadata, const Progress& keep_going,
                          Backend* gpu) {
  if (store_) {
    for (const auto& pyramid : pyramids_) pyramid->make_overviews(threads_, gpu, keep_going);
    for (int level = pyramids_.front()->levels() - 1; level >= 0; --level) {
      writer_->choose_level(level);
      for (Index band = 0; band < std::ssize(pyramids_); ++band)
        pyramids_[band]->write_level(level, band, *writer_, threads_, keep_going);
    }
    store_->clear(threads_);
  }
  writer_->close();
  for (int band = 0; has_late_metadata_ && band < std::ssize(late_metadata); ++band)
    write_late_metadata(tiff_path(), staged_.output(), band, late_metadata[band]);
  if (!format_.own)
    copy_with_driver(tiff_path(), format_, staged_.file(), staged_.output(), threads_, warnings_,
                     keep_going);
}

}  // namespace clino

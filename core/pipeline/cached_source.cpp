#include "core/pipeline/cached_source.hpp"

#include "core/pipeline/plan.hpp"

namespace clino {

CachedSource::CachedSource(Source& source, BlockCache& cache,
                           std::function<void(const Rect&)> after_reading)
    : source_(source),
      cache_(cache),
      after_reading_(std::move(after_reading)),
      layout_(source.layout()),
      chunks_(chunks_of(layout_)) {}

SourceLayout CachedSource::layout() const {
  // A window is as large as the largest usual map tile, so that one of those takes no second
  // thread.
  return {.size = layout_.size,
          .block = {512, 512},
          .is_double = layout_.is_double,
          .wrap_columns = layout_.wrap_columns,
          .residence = Residence::host_memory};
}

std::unique_lock<std::mutex> CachedSource::turn_to_read() {
  return layout_.concurrent ? std::unique_lock<std::mutex>() : std::unique_lock(one_reader_);
}

std::optional<std::vector<Rect>> CachedSource::occupied() {
  const auto turn = turn_to_read();
  return source_.occupied();
}

bool CachedSource::read(const Rect& area, const HeightBuffer& cells) {
  std::vector<Rect> chunks;
  chunks_.for_each_in(area, [&](Index number) { chunks.push_back(chunks_.at(number)); });
  // Threads that want the same chunks start at different ones, so that they decode side by side.
  const std::size_t first = layout_.concurrent ? reads_++ * std::size_t{7} % chunks.size() : 0;
  std::ranges::rotate(chunks, chunks.begin() + static_cast<Index>(first));
  for (auto chunk = chunks.begin(); chunk != chunks.end(); ++chunk) {
    const auto read_chunk = [&](const HeightBuffer& to) {
      const auto turn = turn_to_read();
      if (layout_.is_remote()) {
        std::vector<Rect> missing;
        std::copy_if(chunk, chunks.end(), std::back_inserter(missing),
                     [&](const Rect& one) { return !cache_.has(this, one); });
        source_.expect(missing);
      }
      const bool any = source_.read(*chunk, to);
      after_reading_(*chunk);
      return any;
    };
    cache_.get({this, *chunk, layout_.is_double, BlockCache::Keep::yes}, read_chunk)
        ->copy_to(area, cells);
  }
  return true;
}

}  // namespace clino

#include "core/pipeline/cached_source.hpp"

#include "clino/errors.hpp"
#include "core/parallel.hpp"
#include "core/pipeline/plan.hpp"

namespace clino {

CachedSource::CachedSource(Source& source, BlockCache& cache, int threads,
                           std::function<void(const Rect&)> after_reading)
    : source_(source),
      cache_(cache),
      threads_(threads),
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

std::shared_ptr<const Block> CachedSource::chunk_at(const Rect& chunk) {
  return cache_.get({this, chunk, layout_.is_double, BlockCache::Keep::yes},
                    [&](const HeightBuffer& to) {
                      const auto turn = turn_to_read();
                      bool any = false;
                      try {
                        any = source_.read(chunk, to);
                      } catch (const InputError&) {
                        after_reading_(chunk);  // which may throw the real cause
                        throw;
                      }
                      after_reading_(chunk);
                      return any;
                    });
}

void CachedSource::expect(const std::vector<Rect>& chunks) {
  if (!layout_.is_remote()) return;
  const auto turn = turn_to_read();
  source_.expect(chunks);
}

bool CachedSource::read(const Rect& area, const HeightBuffer& cells) {
  std::vector<Rect> missing;
  chunks_.for_each_in(area, [&](Index number) {
    const Rect chunk = chunks_.at(number);
    cache_.has(this, chunk) ? chunk_at(chunk)->copy_to(area, cells) : missing.push_back(chunk);
  });
  if (missing.empty()) return true;
  expect(missing);
  // Decoding takes far longer than the slope does, so even a small window is worth several threads,
  // unless its pass has them already.
  if (threads_ > 1 && missing.size() > 1 && layout_.concurrent && this_threads_stop() == nullptr) {
    const Worker copy = [&](Index k, const Progress& /*keep_going*/) {
      chunk_at(missing[k])->copy_to(area, cells);
    };
    for_each_item(std::ssize(missing), threads_, [&] { return Worker(copy); }, {});
    return true;
  }
  // Threads that want the same chunks start at different ones, so that they decode side by side.
  const std::size_t first = layout_.concurrent ? reads_++ * std::size_t{7} % missing.size() : 0;
  std::ranges::rotate(missing, missing.begin() + static_cast<Index>(first));
  for (const Rect& chunk : missing) chunk_at(chunk)->copy_to(area, cells);
  return true;
}

}  // namespace clino

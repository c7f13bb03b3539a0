#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "core/pipeline/block_cache.hpp"
#include "core/pipeline/chunking.hpp"

namespace clino {

// A source whose decoded blocks stay in a cache from one pass to the next. It reads the same chunks
// as a job on the whole source does. Any thread may read it, whatever the source allows.
class CachedSource final : public Source {
 public:
  // `after_reading` is told of each chunk that was not in the cache. If it throws, the chunk is not
  // kept.
  CachedSource(Source& source, BlockCache& cache, int threads,
               std::function<void(const Rect&)> after_reading);

  [[nodiscard]] SourceLayout layout() const override;
  bool read(const Rect& area, const HeightBuffer& cells) override;
  std::optional<std::vector<Rect>> occupied() override;

  // For a reader of single cells. `chunk` must be one of chunks().
  [[nodiscard]] const Chunking& chunks() const { return chunks_; }
  std::shared_ptr<const Block> chunk_at(const Rect& chunk);

  // Tells a remote source that these chunks will be read next.
  void expect(const std::vector<Rect>& chunks) override;

 private:
  [[nodiscard]] std::unique_lock<std::mutex> turn_to_read();

  Source& source_;
  BlockCache& cache_;
  int threads_;
  std::function<void(const Rect&)> after_reading_;
  SourceLayout layout_;
  Chunking chunks_;
  std::mutex one_reader_;
  std::atomic<unsigned> reads_ = 0;
};

}  // namespace clino

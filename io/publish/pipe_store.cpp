

#include "core/platform/file.hpp"
#include "core/platform/process.hpp"
#include "core/progress.hpp"
#include "gdal/calls.hpp"
#include "io/publish/store.hpp"

namespace clino {
namespace {

class Piping final : public Change {
 public:
  explicit Piping(Replacement replacement) : what_(std::move(replacement)) {}

  [[nodiscard]] UndoCost undo_cost() const override { return UndoCost::impossible; }
  void prepare(bool /*may_be_undone*/, const Progress& /*keep_going*/) override {}
  bool undo() override { return false; }

  // A write that blocks on a full pipe could not be cancelled. So each write first waits for room,
  // and is small enough to fit.
  void apply(const Progress& keep_going) override {
    constexpr std::string_view failure = "Cannot write to standard output";
    constexpr std::size_t chunk = 1 << 20;
    File file(what_.source, what_.target.name());
    const GdalLog log;
    VsiFile pipe(VSIFOpenL(what_.target.name().c_str(), "wb"));
    log.require<OutputError>(pipe != nullptr, failure);
    std::vector<std::byte> bytes(chunk);
    for (std::uint64_t offset = 0; offset < file.size(); offset += chunk) {
      report(keep_going, 1);
      for (std::span rest = std::span(bytes).first(file.read(offset, bytes)); !rest.empty();) {
        const std::size_t count =
            std::min(rest.size(), room_in_stdout(std::chrono::milliseconds(40)));
        if (count == 0) report(keep_going, 1);
        log.require<OutputError>(
            VSIFWriteL(rest.data(), 1, count, pipe.get()) == count && VSIFFlushL(pipe.get()) == 0,
            failure);
        rest = rest.subspan(count);
      }
    }
    log.require<OutputError>(VSIFCloseL(pipe.release()) == 0, failure);
  }

 private:
  Replacement what_;
};

// Standard output has no existing files, and accepts only the main file. Side files are dropped.
class PipeStore final : public Store {
 public:
  [[nodiscard]] bool is_remote() const override { return true; }

  [[nodiscard]] std::vector<Entry> look_at(const std::vector<Location>& files) const override {
    return std::vector<Entry>(files.size());
  }

  [[nodiscard]] std::optional<std::vector<std::string>> names_beside(
      const Location& /*file*/) const override {
    return std::nullopt;
  }

  [[nodiscard]] Path on_disk(const Location& /*file*/, const Path& copy) const override {
    return copy;
  }

  [[nodiscard]] std::unique_ptr<Change> change(Replacement replacement) const override {
    if (replacement.target.name() != standard_output) return nullptr;
    if (std::error_code absent; std::filesystem::is_directory(replacement.source, absent))
      throw OutputError("The output would be a folder, which cannot go to standard output.");
    return std::make_unique<Piping>(std::move(replacement));
  }
};

}  // namespace

const Store& pipe_store() {
  static const PipeStore store;
  return store;
}

}  // namespace clino

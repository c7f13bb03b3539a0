#include "io/publish/commit.hpp"

#include <utility>

#include "core/progress.hpp"
#include "core/text.hpp"
#include "gdal/session.hpp"
#include "io/publish/layered_file.hpp"
#include "io/publish/side_files.hpp"

namespace clino {
namespace {

struct Step {
  std::string file;  // for messages
  std::unique_ptr<Change> change;
};

void apply_alone(Change& change, const Progress& keep_going) {
  change.prepare(false, keep_going);
  change.apply(keep_going);
}

class Steps {
 public:
  void add_output(const StagedFile& staged, const Effects& effects, const Progress& keep_going) {
    const FoundFile& main = effects.written.front();
    if (effects.joins_layers) return add_layer(staged, main, keep_going);
    // The .aux.xml may hold the record that --resume relies on. The old .aux.xml is therefore
    // removed first, so that a SIGKILL cannot leave a raster beside another raster's record.
    for (const FoundFile& file : effects.removed) add(staged, file, "");
    for (const FoundFile& file : effects.written) {
      if (file.entry.exists() && !file.location.store().is_remote() &&
          file.location.name().ends_with(".aux.xml") && &file != &main)
        add(staged, file, "");
    }
    for (const FoundFile& file : effects.written)
      add(staged, file, staged.file().replace_filename(file.location.filename()));
  }

  // Every step but the last may have to be undone, so the hardest to undo goes last. A part (see
  // Commit::part) keeps its uploads in order, so the --resume record is written after its raster.
  void sort(bool is_part) {
    std::ranges::stable_sort(steps_, {}, [&](const Step& step) {
      const Change::UndoCost undo_cost = step.change->undo_cost();
      return is_part ? std::min(undo_cost, Change::UndoCost::by_a_small_upload) : undo_cost;
    });
  }

  void prepare(const Progress& keep_going) {
    for (const Step& step : steps_) {
      report(keep_going, 1);
      step.change->prepare(&step != &steps_.back(), keep_going);
    }
  }

  void apply(const Progress& keep_going) {
    for (std::size_t k = 0; k < steps_.size(); ++k) {
      try {
        steps_[k].change->apply(keep_going);
      } catch (const std::exception& error) {
        std::vector<std::string> changed;
        while (k-- > 0) {
          if (!steps_[k].change->undo()) changed.push_back(steps_[k].file);
        }
        if (changed.empty()) throw;
        throw OutputError(fmt::format("{} These had been changed, and could not be put back: {}.",
                                      error.what(), joined(changed)));
      }
    }
  }

 private:
  void add(const StagedFile& staged, const FoundFile& file, const Path& source) {
    // The Guard has already approved replacing any file that exists at this point.
    const bool overwrite = staged.spec().overwrite || file.entry.exists();
    const Path backup = staged.scratch() / fmt::format("old-{}", steps_.size());
    if (auto change =
            file.location.store().change({file.location, file.entry, source, backup, overwrite}))
      steps_.push_back({file.location.name(), std::move(change)});
  }

  // For a database in object storage, the layer is added to a local copy, which is then uploaded.
  void add_layer(const StagedFile& staged, const FoundFile& database, const Progress& keep_going) {
    const Store& store = database.location.store();
    const Path path = store.on_disk(database.location,
                                    staged.scratch() / ("all-" + database.location.filename()));
    std::error_code absent;
    staged.scratch().require_space(
        static_cast<double>(std::filesystem::file_size(staged.file(), absent)), "",
        static_cast<double>(database.entry.size));
    std::unique_ptr<Change> change =
        layer_transaction(staged.file(), path, staged.spec().layer, staged.output());
    if (!store.is_remote()) return steps_.push_back({staged.output(), std::move(change)});
    apply_alone(*change, keep_going);
    add(staged, database, path);
  }

  std::vector<Step> steps_;
};

}  // namespace

Commit::Commit(InputFiles inputs) : guard_(std::make_shared<Guard>(std::move(inputs))) {}

Commit Commit::part(std::vector<InputFile> inputs_read) const {
  return {guard_, std::move(inputs_read)};
}

void Commit::reserve(const OutputSpec& spec) {
  const Location location(spec.path);
  guard_->claim(location, side_files_written(location.filename(), spec), true);
}

StagedFile& Commit::stage(const OutputSpec& spec) {
  const Location location(spec.path);
  const std::vector<std::string> side_files = side_files_written(location.filename(), spec);
  guard_->claim(location, side_files, !inputs_of_part_);
  const Effects effects = guard_->effects_of(location, side_files, spec);
  const bool replaces = effects.written.front().entry.exists();
  return staged_.emplace_back(spec, location, replaces, inputs());
}

void Commit::remove(const Location& old, const std::string& driver) {
  to_remove_.emplace_back(old, driver);
}

void Commit::publish(const Progress& keep_going) {
  if (Session* session = Session::of_this_thread(); session != nullptr && !inputs_of_part_)
    session->requests().set_fraction_done(1);
  std::vector<Effects> effects;
  for (const StagedFile& staged : staged_) {
    const std::vector<std::string> side_files = staged.checked_side_files();
    guard_->claim(staged.location(), side_files, false);
    effects.push_back(guard_->effects_of(staged.location(), side_files, staged.spec()));
  }
  // A part may run on a different machine from the one that first examined the inputs.
  require_unchanged(inputs_of_part_ ? *inputs_of_part_ : inputs().all(), !inputs_of_part_);

  {
    Steps steps;
    for (std::size_t k = 0; k < staged_.size(); ++k)
      steps.add_output(staged_[k], effects[k], keep_going);
    steps.sort(inputs_of_part_.has_value());
    steps.prepare(keep_going);
    report(keep_going, 1);  // the last chance to keep the old files
    const auto replaces = [](const Effects& one) { return one.written.front().entry.may_exist(); };
    if (before_replacing_ && std::ranges::any_of(effects, replaces)) before_replacing_();
    steps.apply(keep_going);
  }
  staged_.clear();
  for (const auto& [old, driver] : std::exchange(to_remove_, {})) try {
      const OutputSpec spec{.overwrite = true, .driver = driver, .is_raster = driver != "VRT"};
      for (const FoundFile& file : guard_->files_of_old(old, spec))
        apply_alone(*file.location.store().change({file.location, file.entry}), keep_going);
    } catch (OutputError& error) {
      if (!effects.empty())
        error.reword(fmt::format("{} The new outputs are in place.", error.what()));
      throw;
    }
}

}  // namespace clino

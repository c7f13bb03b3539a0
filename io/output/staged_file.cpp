#include "io/output/staged_file.hpp"

#include <sys/stat.h>

#include "clino/errors.hpp"

namespace clino {

StagedFile::StagedFile(std::string output, bool overwrite, const InputFiles& inputs, IfBusy if_busy)
    : output_(std::move(output)),
      destination_(is_delivered(output_)
                       ? nullptr
                       : std::make_unique<Destination>(output_, overwrite, inputs)),
      delivery_(destination_ ? nullptr : std::make_unique<Delivery>(output_, overwrite, inputs)),
      scratch_(target(), output_, inputs, if_busy) {
  if (mkdir(ready().c_str(), 0777) != 0) fail_to_write(output_, errno);
}

void StagedFile::write(std::string_view contents) const {
  PosixFile made(file(), output());
  made.append(std::as_bytes(std::span(contents)));
  made.close();
}

void publish(std::span<StagedFile* const> all) {
  std::vector<const StagedFile*> on_disk;
  for (const StagedFile* file : all) {
    file->delivery_ ? file->delivery_->prepare(file->ready())
                    : file->destination_->prepare(file->ready());
    if (!file->delivery_) on_disk.push_back(file);
  }
  for (const StagedFile* file : all) {
    if (file->delivery_) file->delivery_->send(file->ready());
  }
  const std::span files(on_disk);
  for (std::size_t k = 0; k < files.size(); ++k) {
    const StagedFile& file = *files[k];
    if (k + 1 < files.size()) file.destination_->keep_old_as(file.scratch_ / "old");
    try {
      file.destination_->move_main_file(file.ready());
    } catch (const OutputError&) {
      for (const StagedFile* moved : files.first(k))
        moved->destination_->take_back(moved->ready(), moved->scratch_ / "old");
      throw;
    }
  }
  for (const StagedFile* file : files) file->destination_->move_side_files(file->ready());
}

}  // namespace clino

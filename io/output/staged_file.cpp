#include "io/output/staged_file.hpp"

#include <sys/stat.h>

#include "clino/errors.hpp"

namespace clino {

StagedFile::StagedFile(std::string output, bool overwrite, const InputFiles& inputs, IfBusy if_busy)
    : destination_(std::move(output), overwrite, inputs),
      scratch_(destination_.target(), destination_.output(), inputs, if_busy) {
  if (mkdir(ready().c_str(), 0777) != 0) fail_to_write(destination_.output(), errno);
}

void StagedFile::write(std::string_view contents) const {
  PosixFile made(file(), output());
  made.append(std::as_bytes(std::span(contents)));
  made.close();
}

void publish(std::span<StagedFile* const> files) {
  for (StagedFile* file : files) file->destination_.prepare(file->ready());
  for (std::size_t k = 0; k < files.size(); ++k) {
    const StagedFile& file = *files[k];
    if (k + 1 < files.size()) file.destination_.keep_old_as(file.scratch_ / "old");
    try {
      file.destination_.move_main_file(file.ready());
    } catch (const OutputError&) {
      for (const StagedFile* moved : files.first(k))
        moved->destination_.take_back(moved->ready(), moved->scratch_ / "old");
      throw;
    }
  }
  for (const StagedFile* file : files) file->destination_.move_side_files(file->ready());
}

}  // namespace clino

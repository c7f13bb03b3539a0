#pragma once

#include <span>

#include "io/output/delivery.hpp"
#include "io/output/destination.hpp"
#include "io/output/scratch_folder.hpp"

namespace clino {

// An output that appears whole or not at all: it is built in scratch space, and publish() moves it
// to its destination. Until then, whatever was there is untouched.
class StagedFile {
 public:
  // Refuses at once an output that publish() would refuse. `inputs` must outlive it.
  StagedFile(std::string output, bool overwrite, const InputFiles& inputs,
             IfBusy if_busy = IfBusy::refuse);

  // Where to build the output. It has its final name, so a driver's side files get theirs.
  [[nodiscard]] std::filesystem::path file() const { return ready() / target().filename(); }

  // Makes file() with these contents.
  void write(std::string_view contents) const;

  [[nodiscard]] const std::string& output() const { return output_; }

  // Whether it will take the place of a file on a disk.
  [[nodiscard]] bool replaces() const { return destination_ && destination_->replaces(); }
  [[nodiscard]] const ScratchFolder& scratch() const { return scratch_; }

 private:
  friend void publish(std::span<StagedFile* const> all);

  [[nodiscard]] std::filesystem::path ready() const { return scratch_ / "ready"; }

  [[nodiscard]] std::filesystem::path target() const {
    return destination_ ? destination_->target() : delivery_->stand_in();
  }

  std::string output_;
  std::unique_ptr<Destination> destination_;  // one of these two is null
  std::unique_ptr<Delivery> delivery_;
  ScratchFolder scratch_;
};

// Moves each file to its place with whatever lies beside it, and removes side files of the old
// outputs. If one cannot be moved, those before it are put back as they were. Deliveries come
// first, since they are likelier to fail, and cannot be put back.
void publish(std::span<StagedFile* const> all);

}  // namespace clino

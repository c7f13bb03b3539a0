#pragma once

// Outputs that are not on a disk: in object storage, or on standard output. Each is built in a
// temporary folder, and sent once it is complete.

#include "io/input_files.hpp"

namespace clino {

inline constexpr std::string_view standard_output = "/vsistdout/";

bool is_delivered(const std::string& output);

// Of an output anywhere. Throws OutputError if the network fails.
bool output_exists(const std::string& output);

class Delivery {
 public:
  // Refuses at once an output that prepare() would refuse. `inputs` must outlive it.
  Delivery(std::string output, bool overwrite, const InputFiles& inputs);
  ~Delivery();
  Delivery(const Delivery&) = delete;
  Delivery& operator=(const Delivery&) = delete;

  // In the temporary folder, with the output's own name.
  [[nodiscard]] std::filesystem::path stand_in() const;

  // `ready` holds the output and its side files.
  void prepare(const std::filesystem::path& ready) const;
  void send(const std::filesystem::path& ready) const;

 private:
  void refuse_if_taken(const std::string& path) const;

  std::string output_;
  bool overwrite_;
  const InputFiles& inputs_;
  std::filesystem::path folder_;
};

}  // namespace clino

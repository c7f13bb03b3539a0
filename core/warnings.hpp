#pragma once

#include <algorithm>
#include <mutex>
#include <string>
#include <vector>

namespace clino {

// Collects a job's warnings from any thread, and drops duplicates.
class Warnings {
 public:
  void add(std::string sentence) {
    constexpr std::size_t limit = 50;  // a damaged file can raise one for every block
    const std::scoped_lock lock(mutex_);
    if (all_.size() < limit && std::find(all_.begin(), all_.end(), sentence) == all_.end()) {
      all_.push_back(std::move(sentence));
    }
  }

  [[nodiscard]] std::vector<std::string> all() const {
    const std::scoped_lock lock(mutex_);
    return all_;
  }

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> all_;
};

}  // namespace clino

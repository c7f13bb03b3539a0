#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace clino {

// Lends out objects that only one thread at a time may use. It makes a new object whenever none is
// idle.
template <class T>
class Pool {
 public:
  explicit Pool(std::function<std::unique_ptr<T>()> make) : make_(std::move(make)) {}

  void add(std::unique_ptr<T> object) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(object));
  }

  // Borrows an object and returns use(object). If `use` throws, the object is destroyed.
  template <class Use>
  auto with(Use use) {
    std::unique_ptr<T> object = take();
    auto result = use(*object);
    add(std::move(object));
    return result;
  }

  std::unique_ptr<T> take() {
    std::unique_lock lock(mutex_);
    if (idle_.empty()) {
      lock.unlock();
      return make_();
    }
    std::unique_ptr<T> object = std::move(idle_.back());
    idle_.pop_back();
    return object;
  }

 private:
  std::function<std::unique_ptr<T>()> make_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<T>> idle_;
};

}  // namespace clino

#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace clino {

// A variable's attributes, as text. Names match in any case. A list of numbers may be written in
// any usual way: "1 2", "{1,2}".
class Attributes {
 public:
  Attributes() = default;
  explicit Attributes(const std::map<std::string, std::string>& items);

  // Returns the trimmed value of the first of `names` that has one, or else an empty string.
  [[nodiscard]] std::string text(std::initializer_list<const char*> names) const;
  [[nodiscard]] std::string text(const char* name) const { return text({name}); }

  // Returns an empty list if the attribute is missing, or if any item in it is not a number.
  [[nodiscard]] std::vector<double> numbers(const char* name) const;
  [[nodiscard]] std::optional<double> number(const char* name) const;

  [[nodiscard]] bool empty() const { return items_.empty(); }

 private:
  std::map<std::string, std::string> items_;
};

}  // namespace clino

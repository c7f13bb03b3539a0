#pragma once

#include <string>
#include <vector>

#include "io/colour.hpp"
#include "io/preview/preview_data.hpp"

namespace clino {

// The colours of values, and the marks that explain them.
class Palette {
 public:
  // A ramp is stretched over the values that are there.
  Palette(const PreviewSubject& subject, const std::vector<float>& values);

  [[nodiscard]] Colour of(float value) const;

  [[nodiscard]] bool has_classes() const { return !breaks_.empty(); }

  // Along the legend's bar, from 0 to 1.
  [[nodiscard]] Colour at(double share) const;

  struct Mark {
    double share;
    std::string label;
  };
  [[nodiscard]] const std::vector<Mark>& marks() const { return marks_; }

 private:
  void mark_classes(const PreviewSubject& subject);
  void stretch(const std::vector<float>& values, bool both_ways);

  std::vector<double> breaks_;
  double low_ = 0;
  double high_ = 1;
  std::vector<Colour> colours_;
  std::vector<Mark> marks_;
};

// The largest of 1, 2 and 5 times a power of ten that is not over `most`.
double round_number(double most);

// The value that this share of those that are not NaN lie below, near enough; 0 if there are none.
double quantile(const std::vector<float>& values, double share);

}  // namespace clino

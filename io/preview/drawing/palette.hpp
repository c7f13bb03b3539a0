#pragma once

#include <string>
#include <vector>

#include "io/colour.hpp"
#include "io/preview/preview_data.hpp"

namespace clino {

// Maps values to colours, and holds the legend's tick marks.
class Palette {
 public:
  // A continuous colour ramp is stretched over the range of `values`, unless the product has a
  // fixed range.
  Palette(const PreviewSubject& subject, const std::vector<float>& values);

  [[nodiscard]] Colour of(float value) const;

  [[nodiscard]] bool has_classes() const { return !breaks_.empty(); }

  // Returns the colour at a position along the legend's bar, from 0 to 1.
  [[nodiscard]] Colour at(double share) const;

  struct Mark {
    double share;
    std::string label;
  };
  [[nodiscard]] const std::vector<Mark>& marks() const { return marks_; }

 private:
  void mark_classes(const PreviewSubject& subject);
  void span(const std::vector<float>& values);
  void stretch(const std::vector<float>& values, bool both_ways);

  std::vector<double> breaks_;
  double low_ = 0;
  double high_ = 1;
  std::vector<Colour> colours_;
  std::vector<Mark> marks_;
};

// The largest of 1, 2 and 5 times a power of ten that is not over `most`.
double round_number(double most);

// Returns the approximate quantile `share` (0 to 1) of the finite values, or 0 if there are none.
double quantile(const std::vector<float>& values, double share);

}  // namespace clino

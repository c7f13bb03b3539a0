#include "io/preview/drawing/palette.hpp"

#include <opencv2/imgproc.hpp>

#include "core/text.hpp"

namespace clino {
namespace {

constexpr int shades = 256;

// Returns part of one of OpenCV's perceptually uniform colour maps. `from` and `to` are 0 to 255.
std::vector<Colour> ramp(cv::ColormapTypes which, double from, double to) {
  cv::Mat1b greys(1, shades);
  for (int k = 0; k < shades; ++k) {
    greys(k) = cv::saturate_cast<uchar>(std::lerp(from, to, k / (shades - 1.0)));
  }
  cv::Mat3b blue_green_red;
  cv::applyColorMap(greys, blue_green_red, which);
  std::vector<Colour> colours;
  for (const cv::Vec3b& colour : blue_green_red)
    colours.push_back({colour[2], colour[1], colour[0]});
  return colours;
}

std::vector<Colour> ramp(std::initializer_list<Colour> stops) {
  std::vector<Colour> colours(shades);
  for (int k = 0; k < shades; ++k) colours[k] = along(stops, k / (shades - 1.0));
  return colours;
}

}  // namespace

double round_number(double most) {
  const double power = std::pow(10.0, std::floor(std::log10(most)));
  return power * (most >= 5 * power ? 5 : most >= 2 * power ? 2 : 1);
}

double quantile(const std::vector<float>& values, double share) {
  std::vector<float> some;
  const std::size_t step = (values.size() >> 18) | 1;
  for (std::size_t k = 0; k < values.size(); k += step) {
    if (std::isfinite(values[k])) some.push_back(values[k]);
  }
  if (some.empty()) return 0;
  const auto at = some.begin() + static_cast<Index>(share * static_cast<double>(some.size() - 1));
  std::nth_element(some.begin(), at, some.end());
  return *at;
}

Palette::Palette(const PreviewSubject& subject, const std::vector<float>& values)
    : breaks_(subject.breaks) {
  if (!breaks_.empty()) {
    mark_classes(subject);
  } else if (subject.value_kind == ValueKind::direction) {
    high_ = 360;
    colours_ = ramp(cv::COLORMAP_TWILIGHT, 0, 255);
    marks_ = {{0, "N"}, {0.25, "E"}, {0.5, "S"}, {0.75, "W"}, {1, "N"}};
  } else if (subject.value_kind == ValueKind::shade) {
    high_ = 255;
    colours_ = ramp({{0, 0, 0}, {255, 255, 255}});
    marks_ = {{0, "1"}, {0.5, "128"}, {1, "255"}};
  } else if (subject.value_kind == ValueKind::exposure) {
    colours_ = ramp({{20, 20, 30}, {250, 250, 245}});
    span(values);
  } else if (subject.value_kind == ValueKind::deviation) {
    colours_ =
        ramp({{30, 70, 150}, {120, 165, 215}, {246, 246, 244}, {232, 140, 105}, {160, 25, 40}});
    stretch(values, true);
  } else {
    colours_ = ramp(cv::COLORMAP_MAGMA, 255, 40);
    stretch(values, false);
  }
}

void Palette::mark_classes(const PreviewSubject& subject) {
  const std::size_t count = subject.colours.size();
  const std::size_t every = ceil_div(static_cast<Index>(count), 12);
  for (std::size_t k = 0; k < count; ++k) {
    colours_.push_back(subject.colours[k].value_or(Colour{255, 255, 255}));  // the bare hillshade
    if (!subject.categories.empty()) {
      marks_.push_back({(static_cast<double>(k) + 0.5) / static_cast<double>(count),
                        std::string(subject.categories[k].name)});
      continue;
    }
    if (k % every != 0 || (k == 0 && subject.value_kind == ValueKind::deviation)) continue;
    marks_.push_back({static_cast<double>(k) / static_cast<double>(count),
                      readable(k == 0 ? 0 : breaks_[k - 1])});
  }
}

// Spans the ramp over nearly all of the values, between round numbers.
void Palette::span(const std::vector<float>& values) {
  double least = quantile(values, 0.005);
  double most = quantile(values, 0.995);
  if (most - least < 1e-6) {  // so that ground which is all in the sun is drawn bright
    least = 0;
    most = std::max(most, 1.0);
  }
  const double step = round_number((most - least) / 4);
  const auto first = static_cast<Index>(std::floor(least / step));
  const auto last = std::max(first + 1, static_cast<Index>(std::ceil(most / step - 1e-6)));
  low_ = static_cast<double>(first) * step;
  high_ = static_cast<double>(last) * step;
  for (Index k = first; k <= last; ++k)
    marks_.push_back({static_cast<double>(k - first) / static_cast<double>(last - first),
                      readable(static_cast<double>(k) * step)});
}

// Stretches the ramp to a round number beyond nearly all of the values, so that a few cliffs do not
// wash out the rest of the map. If `both_ways`, the range is symmetric about zero.
void Palette::stretch(const std::vector<float>& values, bool both_ways) {
  double reach = both_ways ? std::max(-quantile(values, 0.02), quantile(values, 0.98))
                           : quantile(values, 0.998);
  if (!(reach > 1e-9)) reach = 1;
  const double step = round_number(reach / (both_ways ? 1.6 : 3.5));
  const auto steps = static_cast<int>(std::ceil(reach / step));
  high_ = steps * step;
  low_ = both_ways ? -high_ : 0;
  for (int k = both_ways ? -steps : 0; k <= steps; ++k) {
    marks_.push_back({(k * step - low_) / (high_ - low_), readable(k * step)});
  }
}

Colour Palette::at(double share) const {
  const auto count = static_cast<double>(colours_.size());
  return colours_[static_cast<std::size_t>(std::clamp(share * count, 0.0, count - 1))];
}

Colour Palette::of(float value) const {
  if (breaks_.empty()) return at((value - low_) / (high_ - low_));
  // Round the compass, the values after the last break are in the first class.
  return colours_[(std::upper_bound(breaks_.begin(), breaks_.end(), value) - breaks_.begin()) %
                  colours_.size()];
}

}  // namespace clino

#pragma once

#include <opencv2/imgproc.hpp>

#include "io/preview/preview_data.hpp"

namespace clino {

inline constexpr Colour ink{40, 40, 44};
inline constexpr Colour paper{255, 255, 255};

// A strip of a preview. It is supersampled (drawn larger and then reduced), which smooths OpenCV's
// strokes.
class Canvas {
 public:
  explicit Canvas(int height)
      : height_(height),
        pixels_(zoom * height, zoom * preview_width, cv::Vec3b(paper[0], paper[1], paper[2])) {}

  void box(double left, double top, double right, double bottom, Colour colour) {
    cv::rectangle(pixels_, cv::Rect(point(left, top), point(right, bottom)), paint(colour),
                  cv::FILLED);
  }

  // `anchor` is 0 to start at x, 0.5 to centre there, and 1 to end there.
  void text(const std::string& words, double x, double line, double size, double anchor) {
    constexpr int font = cv::FONT_HERSHEY_SIMPLEX;
    constexpr int weight = 2 * zoom - 1;
    const int length = cv::getTextSize(words, font, size * zoom, weight, nullptr).width;
    cv::putText(pixels_, words, point(x - anchor * length / zoom, line), font, size * zoom,
                paint(ink), weight, cv::LINE_AA);
  }

  void arrow(double x, double top, double bottom) {
    const std::vector corners{point(x, top), point(x + 13, bottom), point(x, bottom - 11),
                              point(x - 13, bottom)};
    cv::fillPoly(pixels_, std::vector<std::vector<cv::Point>>{corners}, paint(ink), cv::LINE_AA);
  }

  [[nodiscard]] cv::Mat4b finished() const {
    cv::Mat3b small;
    cv::resize(pixels_, small, {preview_width, height_}, 0, 0, cv::INTER_AREA);
    cv::Mat4b opaque;
    cv::cvtColor(small, opaque, cv::COLOR_RGB2RGBA);
    return opaque;
  }

 private:
  static constexpr int zoom = 3;

  static cv::Point point(double x, double y) { return {cvRound(x * zoom), cvRound(y * zoom)}; }
  static cv::Scalar paint(Colour colour) {
    return cv::Scalar(cv::Vec3d(colour[0], colour[1], colour[2]));
  }

  int height_;
  cv::Mat3b pixels_;
};

}  // namespace clino

#include "io/preview/drawing/legend.hpp"

#include "core/text.hpp"
#include "io/preview/drawing/canvas.hpp"

namespace clino {
namespace {

constexpr int height = 150;
constexpr double bar_top = 64;
constexpr double bar_bottom = 94;
constexpr double label_line = 128;

std::string title_of(const PreviewSubject& subject) {
  std::string title = subject.name.size() <= 3
                          ? uppercase(subject.name)
                          : uppercase(subject.name.substr(0, 1)) + subject.name.substr(1);
  return subject.unit == "1" ? title : fmt::format("{}, {}", title, subject.unit);
}

void draw_colours(Canvas& canvas, const PreviewSubject& subject, const Palette& palette) {
  constexpr int left = 50;
  constexpr int length = 850;
  canvas.text(title_of(subject), left, 46, 0.95, 0);
  canvas.box(left - 1, bar_top - 1, left + length + 1, bar_bottom + 1, ink);
  for (int x = 0; x < length; ++x) {
    canvas.box(left + x, bar_top, left + x + 1, bar_bottom, palette.at((x + 0.5) / length));
  }
  for (const auto& [share, label] : palette.marks()) {
    const double x = left + share * length;
    canvas.box(x - 1, bar_bottom, x + 1, bar_bottom + 8, ink);
    canvas.text(label, x, label_line, subject.categories.empty() ? 0.75 : 0.55, 0.5);
  }
}

void draw_scale(Canvas& canvas, const PreviewSubject& subject, double ground_per_pixel) {
  constexpr double left = 1020;
  constexpr double top = bar_bottom - 12;
  const double metres = 400 * ground_per_pixel;
  const bool in_feet = subject.map_unit && std::abs(subject.map_unit->metres - 0.3048) < 1e-3;
  const double foot = in_feet ? subject.map_unit->metres : 1;
  const LengthUnit unit = !subject.map_unit ? LengthUnit{"map units"}
                          : !in_feet ? (metres < 1000 ? LengthUnit{"m"} : LengthUnit{"km", 1000})
                          : metres < 5280 * foot ? LengthUnit{"ft", foot}
                                                 : LengthUnit{"mi", 5280 * foot};
  const double ground = round_number(metres / unit.metres);
  const double length = ground * unit.metres / ground_per_pixel;
  canvas.box(left - 1, top - 1, left + length + 1, bar_bottom + 1, ink);
  canvas.box(left + length / 2, top, left + length, bar_bottom, paper);
  canvas.text("0", left, label_line, 0.75, 0.5);
  canvas.text(fmt::format("{} {}", readable(ground), unit.name), left + length, label_line, 0.75,
              0.5);
}

}  // namespace

cv::Mat4b draw_legend(const PreviewSubject& subject, const Palette& palette,
                      std::optional<double> ground_per_pixel) {
  Canvas canvas(height);
  draw_colours(canvas, subject, palette);
  if (!ground_per_pixel) return canvas.finished();
  draw_scale(canvas, subject, *ground_per_pixel);
  canvas.arrow(1545, 48, bar_bottom);
  canvas.text("N", 1545, label_line, 0.75, 0.5);
  return canvas.finished();
}

}  // namespace clino

// The preview of a grade report: each line's elevation along its length, coloured by its grade.

#include "clino/errors.hpp"
#include "clino/names.hpp"
#include "core/text.hpp"
#include "io/preview/drawing/canvas.hpp"
#include "io/preview/drawing/legend.hpp"

namespace clino {
namespace {

constexpr std::size_t most_profiles = 8;
constexpr int profile_height = 330;
constexpr double plot_left = 120;
constexpr double plot_right = preview_width - 50;
constexpr double plot_top = 70;
constexpr double plot_bottom = 275;

// OpenCV's font has only ASCII.
std::string drawable(std::string text) {
  std::erase_if(text, [](unsigned char c) { return c >> 6U == 2; });
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return text.substr(0, 70);
}

// Interpolates between the middles of the segments, and carries the last slope on to the end of a
// stretch. NaN in a gap, and for `margin` metres before the start of a separate part.
double elevation_at(const std::vector<Segment>& segments, std::size_t k, double station,
                    double margin) {
  const Segment& own = segments[k];
  const auto is_joined = [&](std::size_t other) {
    return other < segments.size() && segments[other].part == own.part &&
           !std::isnan(segments[other].elevation);
  };
  if (k + 1 < segments.size() && segments[k + 1].part != own.part &&
      station + margin > own.station_m + own.length_m / 2)
    return NAN;
  const std::size_t next =
      is_joined(k + 1) && (station > own.station_m || !is_joined(k - 1)) ? k + 1 : k - 1;
  if (!is_joined(k) || !is_joined(next)) return own.elevation;
  return std::lerp(own.elevation, segments[next].elevation,
                   (station - own.station_m) / (segments[next].station_m - own.station_m));
}

cv::Mat4b draw_profile(const LineReport& line, const Report& report, const Palette& palette,
                       ReportLengthUnit unit) {
  double lowest = NAN;
  double highest = NAN;
  for (const Segment& segment : line.segments) {
    lowest = std::fmin(lowest, segment.elevation);
    highest = std::fmax(highest, segment.elevation);
  }
  if (std::isnan(lowest)) lowest = highest = 0;
  // A nearly level line is not stretched to look steep.
  const double step = round_number(std::max(highest - lowest, 0.02 * line.length_m) / 3);
  const double base = std::floor(lowest / step - 0.25) * step;
  const auto steps = static_cast<int>(std::max(3.0, std::ceil((highest - base) / step)));
  const auto y_of = [&](double elevation) {
    return std::lerp(plot_bottom, plot_top, (elevation - base) / (steps * step));
  };

  Canvas canvas(profile_height);
  canvas.text(fmt::format("{}: elevation in {}, along its length in {}", drawable(line.line),
                          report.height_unit, name_of(unit)),
              plot_left, 44, 0.8, 0);
  for (int k = 0; k <= steps; ++k) {
    const double y = y_of(base + k * step);
    canvas.box(plot_left, y - 0.5, plot_right, y + 0.5, k == 0 ? ink : Colour{215, 215, 215});
    canvas.text(readable(base + k * step), plot_left - 12, y + 7, 0.6, 1);
  }
  const double length = line.length_m / metres_in(unit);
  const double tick = round_number(length / 6);
  for (int k = 0; k * tick <= length; ++k) {
    const double x = std::lerp(plot_left, plot_right, k * tick / length);
    canvas.box(x - 1, plot_bottom, x + 1, plot_bottom + 8, ink);
    canvas.text(readable(k * tick), x, plot_bottom + 34, 0.6, 0.5);
  }
  // Each column of pixels has the colour of its steepest segment, so that a short pitch shows.
  constexpr int columns = static_cast<int>(plot_right - plot_left);
  const std::vector<Segment>& segments = line.segments;
  for (std::size_t k = 0, column = 0; column < columns; ++column) {
    const double station = line.length_m * (static_cast<double>(column) + 0.5) / columns;
    double steepest = NAN;
    while (k + 1 < segments.size() && segments[k].station_m + segments[k].length_m / 2 < station)
      steepest = std::fmax(steepest, std::abs(segments[++k].grade));
    steepest = std::fmax(steepest, std::abs(segments[k].grade));
    const double elevation = elevation_at(segments, k, station, 8 * line.length_m / columns);
    if (std::isnan(elevation + steepest)) continue;
    const double y = std::clamp(y_of(elevation), plot_top - 15, plot_bottom);
    const double x = plot_left + static_cast<double>(column);
    canvas.box(x, y, x + 1, plot_bottom - 0.5, palette.of(static_cast<float>(steepest)));
    canvas.box(x, y - 1.2, x + 1, y + 1.2, ink);
  }
  return canvas.finished();
}

}  // namespace

void clino_draw_profiles(const Report& report, const std::vector<std::optional<Colour>>& colours,
                         ReportLengthUnit unit, std::vector<std::uint8_t>& rgba) try {
  std::vector<const LineReport*> lines;
  for (const LineReport& line : report.lines) {
    if (line.measured_m > 0) lines.push_back(&line);
  }
  std::ranges::stable_sort(lines, std::greater(), &LineReport::measured_m);
  lines.resize(std::min(lines.size(), most_profiles));
  std::ranges::sort(lines);
  std::vector<float> grades;
  for (const LineReport* line : lines) {
    for (const Segment& segment : line->segments)
      grades.push_back(static_cast<float>(std::abs(segment.grade)));
  }
  PreviewSubject subject{
      .name = "grade", .unit = report.unit, .value_kind = ValueKind::magnitude, .colours = colours};
  for (std::size_t k = 1; k < colours.size(); ++k)
    subject.breaks.push_back(report.lines.at(0).classes.at(k).from);
  const Palette palette(subject, grades);

  std::vector<cv::Mat> strips;
  strips.reserve(lines.size() + 1);
  for (const LineReport* line : lines) strips.push_back(draw_profile(*line, report, palette, unit));
  strips.push_back(draw_legend(subject, palette, std::nullopt));
  cv::Mat4b preview;
  cv::vconcat(strips, preview);
  rgba.assign(preview.datastart, preview.dataend);
} catch (const cv::Exception& error) {
  throw OutputError(fmt::format("Cannot draw the preview ({}).", error.err));
}

}  // namespace clino

#include "jobs/options/horizon.hpp"

#include <regex>

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "geo/grid_sun.hpp"
#include "jobs/options/over.hpp"

namespace clino {
namespace {

bool any_with(const std::vector<const Product*>& products, Rays rays) {
  return std::ranges::count(products, rays, &Product::rays) > 0;
}

std::chrono::sys_days date_in(const std::string& text, std::string_view option) {
  static const auto* const pattern = new std::regex(R"((\d{4})-(\d\d)-(\d\d))");
  std::smatch parts;
  if (text.size() == 10 && std::regex_match(text, parts, *pattern)) {
    const int year = std::stoi(parts[1]);
    const auto date = std::chrono::year(year) / std::stoi(parts[2]) / std::stoi(parts[3]);
    if (date.ok() && year >= 1800 && year <= 2200) return date;
  }
  throw UsageError(
      fmt::format("--{} needs a date from 1800 to 2200, such as 2027-06-21, not \"{}\".", option,
                  text),
      option, ErrorCode::bad_value);
}

std::chrono::sys_seconds time_in(const std::string& text) {
  using namespace std::chrono;
  static const auto* const pattern = new std::regex(
      R"([T ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)? ?(Z|UTC|([+-])(0\d|1[0-4])(?::?([0-5]\d))?)?)",
      std::regex::icase);
  const sys_days date = date_in(text.substr(0, 10), "time");
  const std::string rest = text.substr(10, 40);
  std::smatch parts;
  if (!std::regex_match(rest, parts, *pattern) || !parts[4].matched) {
    throw UsageError(fmt::format("--time needs a time of day and its zone, such as {0}T12:00Z or "
                                 "{0}T13:00+01:00, not \"{1}\".",
                                 text.substr(0, 10), text),
                     "time", ErrorCode::bad_value);
  }
  const auto number = [&](int part) { return parts[part].matched ? std::stoi(parts[part]) : 0; };
  const minutes ahead = (hours(number(6)) + minutes(number(7))) * (parts[5] == "-" ? -1 : 1);
  return date + hours(number(1)) + minutes(number(2)) + seconds(number(3)) - ahead;
}

void validate_radius(const Radius& radius) {
  const auto [columns, rows, metres] = radius;
  const double longest = std::max(columns, rows);
  const bool is_distance = std::isfinite(metres) && metres > 0 && columns == 0 && rows == 0;
  const bool is_cells = metres == 0 && columns > 0 && rows >= 0 && longest <= Radius::most_cells &&
                        longest == std::floor(longest);
  if (!is_distance && !is_cells) {
    throw UsageError(
        fmt::format("--radius must be a distance above 0, or a whole number of cells from 1 to {}.",
                    Radius::most_cells),
        "radius", ErrorCode::bad_value);
  }
}

}  // namespace

void validate_horizon(const Options& options, const std::vector<const Product*>& products) {
  const Horizon& horizon = options.stencil.horizon;
  if (horizon.radius) validate_radius(*horizon.radius);
  if (!horizon.time.empty()) time_in(horizon.time);
  if (!horizon.date.empty()) date_in(horizon.date, "date");
  for (const Product* product : products) {
    if (product->follows_sun() && !horizon.radius) {
      throw UsageError(fmt::format("{} needs --radius: the distance to the farthest ground that "
                                   "could hide the sun, such as 2km.",
                                   product->name),
                       "radius");
    }
    if (product->rays == Rays::sun_over_day && horizon.date.empty())
      throw UsageError(fmt::format("{} needs --date, such as 2027-06-21.", product->name), "date");
  }
}

Stencil with_radius_in_cells(Stencil stencil, const std::vector<const Product*>& products,
                             const Dem& dem, Warnings& warnings) {
  const Radius asked = stencil.horizon.radius.value_or(Radius{10});
  if (asked.rows > 0 || std::ranges::none_of(products, &Product::has_rays)) return stencil;
  const auto [width, height] =
      asked.metres > 0 ? cell_sides_for_distance("radius", dem, warnings) : typical_sides(dem);
  const double shorter = std::min(width, height);
  const double cells = asked.metres > 0 ? cells_in(asked.metres, shorter) : asked.columns;
  if (!(cells <= Radius::most_cells)) {
    throw UsageError(
        fmt::format(
            "--radius {:.6g} m would take {:.0f} cells of {}, and the limit is {}; give a shorter "
            "distance, or resample it with gdalwarp -r average.",
            asked.metres, cells, dem.name, Radius::most_cells),
        "radius");
  }
  // Cells that are square to within 1%, as on the ground in Web Mercator, count as square.
  const auto semi_axis = [&](double side) {
    return side < 1.01 * shorter ? cells
                                 : std::max(0.01, std::round(100 * cells * shorter / side) / 100);
  };
  stencil.horizon.radius = Radius{semi_axis(width), semi_axis(height)};
  if (any_with(products, Rays::compass) && cells < 3) {
    throw UsageError(
        fmt::format(
            "landforms needs a --radius of at least 3 cells, which is about {:.3g} m on {}.",
            3 * shorter, dem.name),
        "radius", ErrorCode::bad_value);
  }
  if (asked.metres > 0 && is_far_from(cells * shorter, asked.metres)) {
    warnings.add(
        fmt::format("--radius {:.6g} m becomes {:.4g} m, to reach a whole number of the cells of "
                    "{}; give --radius in cells to choose them yourself.",
                    asked.metres, cells * shorter, dem.name));
  }
  return stencil;
}

std::shared_ptr<const SunSource> sun_for(const std::vector<const Product*>& products,
                                         const Stencil& stencil, const Dem& dem) {
  if (std::ranges::none_of(products, &Product::follows_sun)) return nullptr;
  const Horizon& horizon = stencil.horizon;
  SunRequest request{.light = stencil.light,
                     .from_true_north = dem.north == North::true_north && !dem.true_north_source};
  if (any_with(products, Rays::sun_at_time) && !horizon.time.empty())
    request.time = time_in(horizon.time);
  if (any_with(products, Rays::sun_over_day)) request.date = date_in(horizon.date, "date");
  if (const MetricField metric = dem.metric_source->over({0, 0, 1, 1});
      metric.rows.empty() && metric.patches.empty())
    request.uniform_steps = typical_steps(dem);
  return sun_over_grid(dem.place, request, dem.name);
}

}  // namespace clino

#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace clino {

using Colour = std::array<std::uint8_t, 3>;  // red, green, blue

// Interpolates linearly between evenly spaced colour stops. `share` runs from 0 to 1.
inline Colour along(std::span<const Colour> stops, double share) {
  const double at = std::clamp(share, 0.0, 1.0) * static_cast<double>(stops.size() - 1);
  const auto below = std::min(static_cast<std::size_t>(at), stops.size() - 2);
  Colour colour{};
  for (std::size_t k = 0; k < colour.size(); ++k) {
    colour[k] = static_cast<std::uint8_t>(std::lround(
        std::lerp(stops[below][k], stops[below + 1][k], at - static_cast<double>(below))));
  }
  return colour;
}

// The default colour of a class. Colours darken with each class, as on avalanche maps: pale,
// yellow, orange, red, violet.
inline Colour class_colour(std::size_t index, std::size_t classes) {
  constexpr std::array<Colour, 5> stops{
      {{244, 244, 238}, {250, 222, 60}, {244, 140, 40}, {214, 36, 64}, {112, 48, 140}}};
  return along(stops, static_cast<double>(index) / static_cast<double>(classes - 1));
}

// Parses a hex code such as "#f08c28" or a name such as "yellow". Returns nullopt for "none".
// Throws UsageError for anything else.
std::optional<Colour> colour_named(const std::string& name);

}  // namespace clino

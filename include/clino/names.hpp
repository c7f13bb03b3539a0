#pragma once

#include <array>
#include <string_view>

#include "clino/errors.hpp"
#include "clino/options.hpp"

#pragma GCC visibility push(default)
namespace clino {

/// An option's value with its spelling on the command line, in JSON and in metadata.
template <class Enum>
struct Named {
  std::string_view name;
  Enum value;
};

constexpr std::array<Named<Units>, 3> names(Units /*kind*/) {
  return {{{"degrees", Units::degrees}, {"percent", Units::percent}, {"radians", Units::radians}}};
}

constexpr std::array<Named<Method>, 2> names(Method /*kind*/) {
  return {{{"horn", Method::horn}, {"zevenbergen-thorne", Method::zevenbergen_thorne}}};
}

constexpr std::array<Named<Edges>, 3> names(Edges /*kind*/) {
  return {{{"extrapolate", Edges::extrapolate},
           {"reflect", Edges::reflect},
           {"nodata", Edges::nodata}}};
}

constexpr std::array<Named<Voids>, 2> names(Voids /*kind*/) {
  return {{{"estimate", Voids::estimate}, {"propagate", Voids::propagate}}};
}

constexpr std::array<Named<North>, 3> names(North /*kind*/) {
  return {{{"auto", North::automatic}, {"grid", North::grid}, {"true", North::true_north}}};
}

constexpr std::array<Named<CurvatureKind>, 5> names(CurvatureKind /*kind*/) {
  return {{{"total", CurvatureKind::total},
           {"profile", CurvatureKind::profile},
           {"plan", CurvatureKind::plan},
           {"positive", CurvatureKind::positive},
           {"negative", CurvatureKind::negative}}};
}

constexpr std::array<Named<Distance>, 3> names(Distance /*kind*/) {
  return {{{"auto", Distance::automatic}, {"ground", Distance::ground}, {"map", Distance::map}}};
}

constexpr std::array<Named<Rgb>, 2> names(Rgb /*kind*/) {
  return {{{"terrarium", Rgb::terrarium}, {"mapbox", Rgb::mapbox}}};
}

constexpr std::array<Named<ReportLengthUnit>, 4> names(ReportLengthUnit /*kind*/) {
  using Unit = ReportLengthUnit;
  return {{{"m", Unit::m}, {"km", Unit::km}, {"ft", Unit::ft}, {"mi", Unit::mi}}};
}

constexpr std::array<Named<Device>, 3> names(Device /*kind*/) {
  return {{{"auto", Device::automatic}, {"cpu", Device::cpu}, {"cuda", Device::cuda}}};
}

constexpr std::array<Named<CellType>, 4> names(CellType /*kind*/) {
  return {{{"Float32", CellType::float32},
           {"Int16", CellType::int16},
           {"UInt16", CellType::uint16},
           {"Byte", CellType::byte}}};
}

constexpr std::array<Named<Coverage>, 3> names(Coverage /*kind*/) {
  return {
      {{"center", Coverage::center}, {"touched", Coverage::touched}, {"exact", Coverage::exact}}};
}

constexpr std::array<Named<AreaUnit>, 5> names(AreaUnit /*kind*/) {
  return {{{"m2", AreaUnit::m2},
           {"ha", AreaUnit::ha},
           {"km2", AreaUnit::km2},
           {"acre", AreaUnit::acre},
           {"ft2", AreaUnit::ft2}}};
}

constexpr std::array<Named<ErrorCode>, 17> names(ErrorCode /*kind*/) {
  return {{{"internal", ErrorCode::internal},
           {"out_of_memory", ErrorCode::out_of_memory},
           {"cancelled", ErrorCode::cancelled},
           {"device", ErrorCode::device},
           {"check_failed", ErrorCode::check_failed},
           {"usage", ErrorCode::usage},
           {"unknown_option", ErrorCode::unknown_option},
           {"bad_value", ErrorCode::bad_value},
           {"conflicting_options", ErrorCode::conflicting_options},
           {"no_effect", ErrorCode::no_effect},
           {"input", ErrorCode::input},
           {"input_changed", ErrorCode::input_changed},
           {"bad_tiles", ErrorCode::bad_tiles},
           {"output", ErrorCode::output},
           {"output_exists", ErrorCode::output_exists},
           {"output_is_input", ErrorCode::output_is_input},
           {"no_space", ErrorCode::no_space}}};
}

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  for (const auto& named : names(value)) {
    if (named.value == value) return named.name;
  }
  return {};
}

/// Returns the enum's names joined with bars, such as "degrees|percent|radians".
template <class Enum>
std::string choices() {
  std::string text;
  for (const auto& named : names(Enum{})) text.append(text.empty() ? "" : "|").append(named.name);
  return text;
}

}  // namespace clino
#pragma GCC visibility pop

#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "clino/errors.hpp"
#include "clino/options.hpp"

#pragma GCC visibility push(default)
namespace clino {

/// Statistics of the cells that have a value. If no cell does, all but the count are NaN. The mean,
/// the standard deviation and percentiles weight each cell by its area on the ground.
struct Statistics {
  static constexpr double none = std::numeric_limits<double>::quiet_NaN();

  std::int64_t count = 0;
  double min = none;
  double max = none;
  double mean = none;
  double stddev = none;  ///< the population standard deviation
};

/// The cells whose value is in [from, to).
struct SlopeClass {
  double from = 0;  ///< minus infinity for the first class, if values can be negative
  double to = 0;    ///< infinite for the last class
  std::int64_t cells = 0;
  double area_m2 = 0;
  std::optional<double> length_m;  ///< set only in a zone of lines
  /// The class's share of the area counted, or of the length or points in a zone of lines or
  /// points.
  double percent = Statistics::none;
  std::string name;  ///< set only if the product names its classes, as landforms does
};

struct Percentile {
  double percent = 0;
  double value = Statistics::none;
};

/// The figures for one entry of Questions::measure.
struct Measure {
  std::string name;
  Statistics statistics;
  std::vector<Percentile> percentiles;
  double resolution = 0;  ///< each percentile is accurate to within half of this step
  std::string unit;
};

struct ZoneReport {
  std::string zone;
  bool is_number = false;  ///< whether `zone` holds an integer ID rather than a name
  Statistics statistics;
  double area_m2 = 0;  ///< the area of the cells counted
  std::vector<SlopeClass> classes;
  double share = Statistics::none;  ///< the fraction of the zone's area, length or points counted
  std::optional<double> length_m;   ///< the length counted, in a zone of lines
  std::vector<Percentile> percentiles;
  std::vector<Measure> measures;
};

/// One bar of a histogram: the values in [from, to). The first and the last may be open-ended.
struct Bar {
  double from = 0;
  double to = 0;
  std::int64_t cells = 0;
  double share = 0;  ///< the fraction of the counted area
};

struct Distribution {
  double bin_width = 0;
  std::vector<std::int64_t> counts;   ///< cells per bin, from 0 to the last bin that has any
  double resolution = 0;              ///< each percentile is accurate to within half of this step
  std::map<int, double> percentiles;  ///< by percent
  std::vector<double> shares;         ///< the fraction of the counted area in each of those bins
  std::vector<Bar> bars;              ///< about twenty bars, with a width that suits the values
};

/// The result of the comparison with the float64 reference. For slope, differences are angles in
/// degrees, whatever the output's unit. docs/products.md gives the scale for each other product.
struct CheckResult {
  static constexpr double tolerance = 1e-4;

  double max_difference = 0;
  std::int64_t column = 0;  ///< the position of the largest difference
  std::int64_t row = 0;
  std::int64_t cells = 0;              ///< the number of cells compared
  std::int64_t nodata_mismatches = 0;  ///< cells that are nodata in only one of the two results

  [[nodiscard]] bool passed() const {
    return max_difference <= tolerance && nodata_mismatches == 0;
  }
};

/// What became of the tiles of a job that writes a folder.
struct TileCounts {
  std::int64_t written = 0;
  std::int64_t kept = 0;                ///< tiles that were already up to date
  std::vector<std::string> failures;    ///< a sentence for each tile that could not be read
  std::vector<std::string> incomplete;  ///< outputs next to a failed tile, with nodata on that edge
};

/// The patches that were written to Questions::polygons, and those that were too small.
struct PolygonCounts {
  std::int64_t written = 0;
  double area_m2 = 0;
  std::int64_t dropped = 0;
  double dropped_area_m2 = 0;
};

/// One band of a stack.
struct BandReport {
  std::string name;
  std::string unit;
};

/// One of the equal parts of a line. A figure is NaN if the DEM has no height to give it.
struct Segment {
  double station_m = 0;  ///< the distance along the line to the segment's middle
  double length_m = 0;
  double elevation = Statistics::none;    ///< at its middle, in the DEM's height unit
  double grade = Statistics::none;        ///< positive uphill, in the direction of the line
  double cross_slope = Statistics::none;  ///< across the line at its middle; never negative
  int part = 1;                           ///< which of the line's separate parts it is in, from 1
};

/// A stretch of a line that has no grade.
struct LineGap {
  double from_m = 0;
  double to_m = 0;
  bool is_off_dem = false;  ///< if false, it lies over voids
};

/// The figures of one line. Lengths are horizontal, and grades are magnitudes in Report::unit.
struct LineReport {
  std::string line;
  bool is_number = false;  ///< whether `line` holds an integer ID rather than a name
  double length_m = 0;     ///< of the whole line: the sum of the next three
  double measured_m = 0;
  double void_m = 0;
  double off_dem_m = 0;
  double climb_m = Statistics::none;
  double descent_m = Statistics::none;
  double mean_grade = Statistics::none;
  double max_grade = Statistics::none;
  /// The steepest grade from end to end of any unbroken stretch of LineOptions::sustained_m.
  double max_sustained_grade = Statistics::none;
  double max_cross_slope = Statistics::none;
  std::vector<SlopeClass> classes;  ///< each has a length, and a percentage of `measured_m`
  std::vector<LineGap> gaps;
  std::vector<Segment> segments;  ///< left out of the JSON
};

/// What a finished job used and found.
struct Report {
  std::string product;
  std::string input;
  std::string output;
  std::int64_t width = 0;
  std::int64_t height = 0;
  Device device = Device::cpu;  ///< cuda if the GPU computed any part of the job
  std::string device_name;      ///< the GPU, or the CPU's vector target
  int threads = 0;
  Distance distance = Distance::map;
  std::string height_unit;
  std::string unit;                          ///< the result's unit
  Statistics statistics;                     ///< of the values, before any classification
  std::vector<SlopeClass> classes;           ///< if asked for
  std::vector<ZoneReport> zones;             ///< if asked for
  std::optional<Distribution> distribution;  ///< set only by stats()
  std::optional<TileCounts> tiles;           ///< if the output is a folder
  std::optional<CheckResult> check;          ///< if the check failed, no output was written
  std::vector<std::string> warnings;
  double seconds = 0;
  std::optional<Over> over;             ///< in cells, if a wider window was asked for
  std::optional<double> area_m2;        ///< the area of the cells counted, if there are Questions
  std::vector<Percentile> percentiles;  ///< as requested in Questions::percentiles
  double resolution = 0;  ///< every percentile, including the zones', is within half of this step
  std::vector<Measure> measures;

  /// The distance in metres between the centres of the outermost cells of the `over` window,
  /// measured at the centre of the job's area.
  std::optional<CellSize> over_span;
  std::optional<North> north;           ///< never automatic; unset if the job has no azimuth
  bool height_unit_is_assumed = false;  ///< true if neither the input nor an option states the unit

  std::optional<PolygonCounts> polygons;  ///< if asked for
  std::vector<BandReport> bands;          ///< set only by stack_file()
  std::vector<LineReport> lines;          ///< set only by grade(), as are the next two
  double step_m = 0;
  double sustained_m = 0;
};

/// Some tiles of a set could not be read. The other tiles are written, and the report's totals
/// cover the complete ones. The VRT, the CSV file and the preview are not written.
class TilesError : public InputError {
 public:
  TilesError(const std::string& what, Report report)
      : InputError(what, "resume", ErrorCode::bad_tiles),
        report_(std::make_shared<Report>(std::move(report))) {}

  [[nodiscard]] const Report& report() const { return *report_; }

 private:
  std::shared_ptr<const Report> report_;
};

/// Returns the report as JSON, as the command prints it with --json.
std::string to_json(const Report& report);

}  // namespace clino
#pragma GCC visibility pop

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

/// Of the cells that have a value. With none, all but the count are NaN. In the mean and the
/// deviation, as in percentiles, each cell counts by its area on the ground.
struct Statistics {
  static constexpr double none = std::numeric_limits<double>::quiet_NaN();

  std::int64_t count = 0;
  double min = none;
  double max = none;
  double mean = none;
  double stddev = none;  ///< of the population
};

/// The cells whose value is in [from, to).
struct SlopeClass {
  double from = 0;  ///< minus infinity for the first, if values have a sign
  double to = 0;    ///< infinite for the last
  std::int64_t cells = 0;
  double area_m2 = 0;
  std::optional<double> length_m;     ///< in a zone of lines
  double percent = Statistics::none;  ///< of the area counted; in a zone, of its lines or points
};

struct Percentile {
  double percent = 0;
  double value = Statistics::none;
};

/// Of one of Questions::measure.
struct Measure {
  std::string name;
  Statistics statistics;
  std::vector<Percentile> percentiles;
  double resolution = 0;  ///< each percentile is within half of this
  std::string unit;
};

struct ZoneReport {
  std::string zone;
  bool is_number = false;  ///< whether `zone` spells an integer ID and not a name
  Statistics statistics;
  double area_m2 = 0;  ///< of the cells counted
  std::vector<SlopeClass> classes;
  double share = Statistics::none;  ///< what is counted, over the zone's own area, length or points
  std::optional<double> length_m;   ///< that is counted, of a zone of lines
  std::vector<Percentile> percentiles;
  std::vector<Measure> measures;
};

/// One bar of a histogram: the values in [from, to). The first and the last may be open-ended.
struct Bar {
  double from = 0;
  double to = 0;
  std::int64_t cells = 0;
  double share = 0;  ///< of the ground that is counted
};

struct Distribution {
  double bin_width = 0;
  std::vector<std::int64_t> counts;   ///< of the bins from 0 up to the last that has cells
  double resolution = 0;              ///< each percentile is within half of this
  std::map<int, double> percentiles;  ///< by percent
  std::vector<double> shares;         ///< of the ground that is counted, in the same bins
  std::vector<Bar> bars;              ///< about twenty, whose width suits the values
};

/// The comparison with the float64 reference. For slope, differences are angles in degrees, in any
/// units; docs/products.md gives the scale of each other product.
struct CheckResult {
  static constexpr double tolerance = 1e-4;

  double max_difference = 0;
  std::int64_t column = 0;  ///< of the largest difference
  std::int64_t row = 0;
  std::int64_t cells = 0;              ///< compared
  std::int64_t nodata_mismatches = 0;  ///< cells where only one of the two has a value

  [[nodiscard]] bool passed() const {
    return max_difference <= tolerance && nodata_mismatches == 0;
  }
};

/// What became of the tiles of a job that writes a folder.
struct TileCounts {
  std::int64_t written = 0;
  std::int64_t kept = 0;                ///< up to date already
  std::vector<std::string> failures;    ///< a sentence for each tile that could not be read
  std::vector<std::string> incomplete;  ///< outputs beside those, with nodata along that edge
};

/// What a finished job used and found.
struct Report {
  std::string product;
  std::string input;
  std::string output;
  std::int64_t width = 0;
  std::int64_t height = 0;
  Device device = Device::cpu;  ///< cuda if the GPU computed any of it
  std::string device_name;      ///< the GPU, or the CPU's vector target
  int threads = 0;
  Distance distance = Distance::map;
  std::string height_unit;
  std::string unit;                          ///< of the result
  Statistics statistics;                     ///< of the result; with classes, of its values
  std::vector<SlopeClass> classes;           ///< if asked for
  std::vector<ZoneReport> zones;             ///< if asked for
  std::optional<Distribution> distribution;  ///< from stats()
  std::optional<TileCounts> tiles;           ///< if the output is a folder
  std::optional<CheckResult> check;          ///< if it did not pass, no output was written
  std::vector<std::string> warnings;
  double seconds = 0;
  std::optional<Over> over;             ///< in cells, if a wider window was asked for
  std::optional<double> area_m2;        ///< of the cells counted, if there are any Questions
  std::vector<Percentile> percentiles;  ///< those asked for
  double resolution = 0;  ///< each of those, and of the zones', is within half of this
  std::vector<Measure> measures;

  /// In metres, between the centres of the outermost cells of `over`, at the centre of the area.
  std::optional<CellSize> over_span;
  std::optional<North> north;           ///< never automatic; nothing if the job has no azimuth
  bool height_unit_is_assumed = false;  ///< neither the input nor an option states it
};

/// Some tiles of a set were bad. The rest are written, and the report's totals are of those that
/// are complete; the VRT, the CSV file and the preview are not.
class TilesError : public InputError {
 public:
  TilesError(const std::string& what, Report report)
      : InputError(what, "resume", ErrorCode::bad_tiles),
        report_(std::make_shared<Report>(std::move(report))) {}

  [[nodiscard]] const Report& report() const { return *report_; }

 private:
  std::shared_ptr<const Report> report_;
};

/// As the command prints it with --json.
std::string to_json(const Report& report);

}  // namespace clino
#pragma GCC visibility pop

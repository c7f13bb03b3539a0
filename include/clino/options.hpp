#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace clino {

enum class Units { degrees, percent, radians };

enum class Method { horn, zevenbergen_thorne };

/// What stands in for the cells beyond the raster's edge.
enum class Edges {
  reflect,      ///< the mirror image of the cell inside; flattens the outermost ring
  extrapolate,  ///< the odd reflection, 2 * edge - inner; exact on a plane
  nodata,       ///< no padding: the outermost ring of results is nodata
};

/// The result for a valid cell that is next to a void (a cell with no height).
enum class Voids {
  estimate,   ///< a slope from the neighbours that are valid
  propagate,  ///< nodata
};

/// How the distance between cells is measured.
enum class Distance {
  automatic,  ///< `ground` for lat/lon or a projection whose scale is over 0.5% off, else `map`
  ground,     ///< on the CRS's ellipsoid, at each cell
  map,        ///< in the CRS's linear unit
};

/// How heights are packed in three Byte bands.
enum class Rgb { terrarium, mapbox };

enum class Device { automatic, cpu, cuda };

/// What azimuths are measured from.
enum class North {
  grid,
  true_north,
  /// True north for aspect if grid north is over 5 degrees off anywhere; otherwise grid north.
  automatic,
};

/// Which curvature, or which openness. A product that the kind does not suit gets its first kind.
enum class CurvatureKind {
  total,     ///< the sum of profile and plan curvature
  profile,   ///< down the slope
  plan,      ///< across the slope
  positive,  ///< openness to the sky
  negative,  ///< openness of the ground turned upside down

};

/// The sun of a hillshade.
struct Light {
  double azimuth = 315;           ///< degrees clockwise from north
  double altitude = 45;           ///< degrees above the horizon
  double exaggeration = 1;        ///< multiplies heights, for the hillshade alone
  bool multidirectional = false;  ///< four suns, from 225 to 360 degrees, instead of `azimuth`
};

/// A window larger than 3x3, given either in cells or as a distance. Products are then computed
/// from the least-squares surface through the window's valid cells.
struct Over {
  static constexpr int most_cells = 1001;  ///< the limit for both `columns` and `rows`

  int columns = 0;  ///< must be odd, as must `rows`
  int rows = 0;
  /// The distance between the centres of the outermost cells, as nearly as whole cells allow.
  double metres = 0;
};

/// How far a product looks for the horizon, given either in cells or as a distance.
struct Radius {
  static constexpr int most_cells = 2048;

  /// If `rows` is 0, `columns` counts cells along their shorter side, and the radius is as long on
  /// the ground in every direction. Otherwise they are the two semi-axes of an ellipse.
  double columns = 0;
  double rows = 0;
  double metres = 0;
};

/// The rules of sky-view, openness, landforms, shadow and sun-hours.
struct Horizon {
  std::optional<Radius> radius;  ///< 10 cells by default; shadow and sun-hours must be given one
  int directions = 16;           ///< of sky-view and openness; from 4 to 64
  double flat = 1;               ///< for landforms, the steepest angle that is level, in degrees
  std::string
      time;  ///< for shadow, such as "2027-06-21T12:00Z"; if empty, Stencil::light is the sun
  std::string date;  ///< for sun-hours, such as "2027-06-21"
};

/// The rules that turn a cell's window into a value. Each product reads only the fields it needs.
struct Stencil {
  Units units = Units::degrees;  ///< applies to slope only
  Method method = Method::horn;
  Edges edges = Edges::extrapolate;
  Voids voids = Voids::estimate;
  North north = North::automatic;
  CurvatureKind curvature = CurvatureKind::total;
  Light light;
  std::optional<Over> over;  ///< replaces `method`, and any `edges` other than nodata
  Horizon horizon;
};

struct CellSize {
  double x = 0;
  double y = 0;
};

/// West, south, east and north. In longitudes, an `x_min` above `x_max` crosses 180 degrees.
struct Bbox {
  double x_min = 0;
  double y_min = 0;
  double x_max = 0;
  double y_max = 0;
};

/// How to read the DEM. Whatever is set here wins over what the file says.
struct InputOptions {
  Distance distance = Distance::automatic;
  std::optional<int> band;            ///< counted from 1
  std::optional<double> nodata;       ///< as stored, before scale and offset
  std::optional<std::string> crs;     ///< "EPSG:32633", WKT, a PROJ string...
  std::optional<CellSize> cell_size;  ///< in the CRS's linear unit; in metres for lat/lon
  std::optional<std::string> z_unit;  ///< "m", "ft", "us-ft", "cm"...
  std::optional<double> z_factor;     ///< multiplies heights, on top of their scale and unit
  std::optional<Rgb> rgb;
  std::optional<Bbox> bbox;             ///< restricts the job to the cells that the box overlaps
  std::optional<std::string> bbox_crs;  ///< the CRS of `bbox`; default: the DEM's CRS
  std::string clip;                     ///< the path of polygons; cells outside them are nodata
  std::string clip_layer;               ///< the layer to use, if `clip` has several of polygons
  /// Treats every value that the input does not mark as a void as a height, however implausible.
  bool trust_heights = false;
};

/// An additional product, computed from the same read of the input, and the path to write it to.
struct Also {
  std::string product;
  std::string path;
};

enum class CellType { float32, int16, uint16, byte };

struct OutputOptions {
  std::string format;                         ///< a GDAL driver; empty: by extension, else GTiff
  std::vector<std::string> creation_options;  ///< "KEY=VALUE"; each is honoured or refused
  std::optional<double> precision;            ///< round to a power of two no larger than this
  bool overwrite = false;
  bool resume = false;  ///< for a folder of tiles: redo only those that are out of date
  std::vector<Also> also;
  std::string preview;  ///< the path of a PNG map of the result

  /// How cells are stored. The job fails if a value does not fit, or would be stored as `nodata`.
  std::optional<CellType> type;
  std::optional<double> scale;  ///< what a stored 1 stands for
  std::optional<double> nodata;

  std::vector<std::string> colors;  ///< for each class: "#f08c28", "yellow"..., or "none"

  /// For stack_file(): each is PRODUCT[:KIND][@DISTANCE], such as "curvature:plan@90m".
  std::vector<std::string> bands;
};

/// Which cells count as a polygon's. `center` takes the cells whose centres lie inside it.
/// `touched` takes all the cells that it overlaps. `exact` weights each of those by the fraction
/// covered.
enum class Coverage { center, touched, exact };

enum class AreaUnit { m2, ha, km2, acre, ft2 };

constexpr double square_metres_in(AreaUnit unit) {
  constexpr double square_foot = 0.3048 * 0.3048;
  return unit == AreaUnit::ha     ? 1e4
         : unit == AreaUnit::km2  ? 1e6
         : unit == AreaUnit::acre ? 43560 * square_foot
         : unit == AreaUnit::ft2  ? square_foot
                                  : 1;
}

enum class ReportLengthUnit { m, km, ft, mi };

constexpr double metres_in(ReportLengthUnit unit) {
  return unit == ReportLengthUnit::km   ? 1000
         : unit == ReportLengthUnit::ft ? 0.3048
         : unit == ReportLengthUnit::mi ? 1609.344
                                        : 1;
}

/// The unit of climbs and descents, where lengths are in `unit`.
constexpr ReportLengthUnit for_heights(ReportLengthUnit unit) {
  return unit == ReportLengthUnit::km   ? ReportLengthUnit::m
         : unit == ReportLengthUnit::mi ? ReportLengthUnit::ft
                                        : unit;
}

/// The value of Questions::classes that gives aspect eight classes, with north as one.
inline constexpr std::array<double, 8> compass_classes{-22.5, 22.5,  67.5,  112.5,
                                                       157.5, 202.5, 247.5, 292.5};

/// What to find out about the result, beyond its statistics.
struct Questions {
  /// Ascending class breaks, in the result's unit. The output raster then holds class numbers.
  std::vector<double> classes;
  /// The path of polygons, lines or points, or of an integer raster on the DEM's grid.
  std::string zones;
  std::string zone_field;  ///< the attribute that names a feature's zone; default: the feature ID
  std::string report;      ///< the path of a table with a row for each zone: CSV, JSON or vector

  /// Conditions such as "slope<10", "aspect=135..225" or "elevation>=800". A cell that fails any
  /// condition becomes nodata.
  std::vector<std::string> where;
  std::vector<std::string> measure;  ///< other products, or "elevation", to report on too
  std::vector<double> percentiles;   ///< from 0 to 100
  Coverage coverage = Coverage::exact;
  std::string zone_layer;
  AreaUnit area_unit = AreaUnit::m2;  ///< the unit of areas in `report`, unless it is JSON
  /// Omits the figures for the whole DEM, so that only the ground near the zones is computed.
  bool zones_only = false;
  std::string report_layer;  ///< the layer name for `report`, in a format that has layers
  /// The path of a vector file that gets each connected patch of each class but the first.
  std::string polygons;
  /// Leaves out of `polygons` the groups of touching patches that are smaller than this.
  std::optional<double> min_area_m2;
};

/// The lines that grade() measures, and how it cuts them up.
struct LineOptions {
  std::string lines;  ///< the path of a GPX file, or of any vector file with lines
  std::string layer;
  std::string field;  ///< the attribute that names a line; default: "name", or else the feature ID
  std::optional<double> step_m;  ///< the length of a segment; default: two cells
  double sustained_m = 100;      ///< the length over which a grade counts as sustained
  std::string segments;          ///< the path of a table with a row for each segment
  ReportLengthUnit length_unit = ReportLengthUnit::m;  ///< in files, unless they are JSON
};

/// The device and resources that the job uses. None of these options changes a result.
struct ExecutionOptions {
  Device device = Device::automatic;
  int gpu = 0;                         ///< CUDA's index of the GPU
  std::optional<int> threads;          ///< default: the cores that this process may use
  std::optional<std::int64_t> memory;  ///< the limit on resident memory, in bytes
  std::vector<std::string> config;     ///< GDAL's settings as "KEY=VALUE", for this job alone
};

/// Called with the fraction done, on the calling thread, many times a second. Returning false
/// cancels the job.
using Progress = std::function<bool(double)>;

struct Options {
  Stencil stencil;
  InputOptions input;
  OutputOptions output;
  ExecutionOptions execution;
  Questions questions;
  bool check = false;  ///< also compute every cell with the float64 reference, and compare
  Progress progress;
  LineOptions grade;
};

/// Sets an option from its name (without the leading dashes) and its value, both spelt as on the
/// command line. A switch takes "true" or "false". Set "units" before "classes". Throws UsageError
/// for an unknown name or a bad value.
void set_option(Options& options, std::string_view name, const std::string& text);

/// Options by their names, each with its text.
using Settings = std::vector<std::pair<std::string, std::string>>;

/// Applies settings that may be in any order, as set_option() does.
Options with_settings(Options options, Settings settings);

/// The questions of a terrain's `options`, with the settings applied. Throws UsageError for an
/// option that is not a question, since those are decided when the terrain is opened.
Questions questions_with(const Options& options, const Settings& settings);

/// Throws UsageError if none of the job's products takes that option, as with "azimuth" for slope.
/// Call it for each option that a user has named, once all are set. "stack" and "grade" stand for
/// the products of those jobs.
void require_effect(std::string_view option, const std::vector<std::string>& products,
                    const Options& options);

/// Returns `text` with the secrets in the command line `words` removed. The secrets are the query
/// and password of a URL, and the value of a --config.
std::string without_secrets_of(const std::vector<std::string>& words, std::string text);

/// An option as the command's help shows it.
struct OptionDescription {
  std::string name;   ///< the name that set_option() takes
  std::string value;  ///< "DEGREES", or choices as "grid|true"; empty for a switch
  std::string help;
  std::string default_value;  ///< empty if the option has no default
  std::string heading;
  bool repeats = false;
  std::vector<std::string>
      commands;                 ///< the products that it applies to, "stats", "stack" or "grade"
  bool is_for_reading = false;  ///< whether it can matter to Terrain::read()
};

/// Describes every option, in the order in which options must be set.
std::vector<OptionDescription> option_descriptions();

}  // namespace clino
#pragma GCC visibility pop

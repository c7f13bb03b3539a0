#pragma once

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
  nodata,       ///< nothing: the outermost ring is left empty
};

/// What a valid cell beside a void gets.
enum class Voids {
  estimate,   ///< a slope from the neighbours that are valid
  propagate,  ///< nodata
};

/// How the distance between cells is measured.
enum class Distance {
  automatic,  ///< ground for lat/lon and where the projection's scale is over 0.5% off, else map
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
  automatic,  ///< true north for aspect if the grid's is over 5 degrees off somewhere, else the
              ///< grid's
};

enum class CurvatureKind {
  total,    ///< the sum of the other two
  profile,  ///< down the slope
  plan,     ///< across it
};

/// The sun of a hillshade.
struct Light {
  double azimuth = 315;           ///< degrees clockwise from north
  double altitude = 45;           ///< degrees above the horizon
  double exaggeration = 1;        ///< multiplies heights, for the hillshade alone
  bool multidirectional = false;  ///< four suns, from 225 to 360 degrees, instead of `azimuth`
};

/// A wider window than 3x3, given either in cells or as a distance. Products are then of the
/// least-squares surface through its valid cells.
struct Over {
  static constexpr int most_cells = 1001;  ///< each way

  int columns = 0;  ///< odd, like `rows`
  int rows = 0;
  double metres =
      0;  ///< between the centres of its outermost cells, as nearly as whole cells allow
};

/// The rules that turn a cell's window into a value. Each product reads those that concern it.
struct Stencil {
  Units units = Units::degrees;  ///< of slope
  Method method = Method::horn;
  Edges edges = Edges::extrapolate;
  Voids voids = Voids::estimate;
  North north = North::automatic;
  CurvatureKind curvature = CurvatureKind::total;
  Light light;
  std::optional<Over> over;  ///< takes the place of `method`, and of any `edges` but nodata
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
  std::optional<int> band;            ///< from 1
  std::optional<double> nodata;       ///< as stored, before scale and offset
  std::optional<std::string> crs;     ///< "EPSG:32633", WKT, a PROJ string...
  std::optional<CellSize> cell_size;  ///< in the CRS's linear unit; in metres for lat/lon
  std::optional<std::string> z_unit;  ///< "m", "ft", "us-ft", "cm"...
  std::optional<double> z_factor;     ///< multiplies heights, on top of their scale and unit
  std::optional<Rgb> rgb;
  std::optional<Bbox> bbox;             ///< only the cells that this overlaps
  std::optional<std::string> bbox_crs;  ///< else it is in the DEM's
  std::string clip;                     ///< the path of polygons, outside which is nodata
  std::string clip_layer;               ///< of `clip`, if that has several layers of polygons
  /// Takes every value that the input does not mark as a void for a height, however unlikely.
  bool trust_heights = false;
};

/// One more product from the same read.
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

  /// How cells are stored. A value that does not fit, or is stored as `nodata`, fails the job.
  std::optional<CellType> type;
  std::optional<double> scale;  ///< what a stored 1 stands for
  std::optional<double> nodata;

  std::vector<std::string> colors;  ///< for each class: "#f08c28", "yellow"..., or "none"
};

/// Which cells a polygon has: those whose centres it holds, all that it overlaps, or each of those
/// weighted by the share covered.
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

/// What to find out about the result, beyond its statistics.
struct Questions {
  std::vector<double>
      classes;  ///< rising breaks in the result's unit; the raster then holds classes
  std::string
      zones;  ///< the path of polygons, lines or points, or of an integer raster on the grid
  std::string zone_field;  ///< the attribute that names a feature's zone; else its ID
  std::string report;      ///< the path of a table with a row for each zone: CSV, JSON or vector

  /// Such as "slope<10", "aspect=135..225" or "elevation>=800". A cell that fails one is nodata.
  std::vector<std::string> where;
  std::vector<std::string> measure;  ///< other products, or "elevation", to report on too
  std::vector<double> percentiles;   ///< from 0 to 100
  Coverage coverage = Coverage::exact;
  std::string zone_layer;
  AreaUnit area_unit = AreaUnit::m2;  ///< in the `report`, unless that is JSON
                                      /// Leaves out the figures of the whole DEM, so that only the
                                      /// ground near the zones is computed.
  bool zones_only = false;
  std::string report_layer;  ///< of the `report`, in a format that holds layers
};

/// Where and with what the job runs. None of it changes a result.
struct ExecutionOptions {
  Device device = Device::automatic;
  int gpu = 0;                         ///< CUDA's index of the GPU
  std::optional<int> threads;          ///< default: the cores that this process may use
  std::optional<std::int64_t> memory;  ///< resident bytes
  std::vector<std::string> config;     ///< GDAL's settings as "KEY=VALUE", for this job alone
};

/// Told the fraction done, on the calling thread, many times a second. False cancels the job.
using Progress = std::function<bool(double)>;

struct Options {
  Stencil stencil;
  InputOptions input;
  OutputOptions output;
  ExecutionOptions execution;
  Questions questions;
  bool check = false;  ///< also compute every cell with the float64 reference, and compare
  Progress progress;
};

/// Sets an option by its name on the command line, without the dashes, and its text there. A switch
/// takes "true" or "false". Set "units" before "classes". Throws UsageError.
void set_option(Options& options, std::string_view name, const std::string& text);

/// Throws UsageError if none of the job's products takes that option, as with "azimuth" for slope.
/// Call it for each option that a user has named, once all are set.
void require_effect(std::string_view option, const std::vector<std::string>& products,
                    const Options& options);

/// The text without the secrets that these words of a command line hold: the query and password of
/// an address, and the value of a --config.
std::string without_secrets_of(const std::vector<std::string>& words, std::string text);

/// An option as the command's help shows it.
struct OptionDescription {
  std::string name;   ///< for set_option()
  std::string value;  ///< "DEGREES", or choices as "grid|true"; empty for a switch
  std::string help;
  std::string default_value;  ///< empty if there is none
  std::string heading;
  bool repeats = false;
  std::vector<std::string> commands;  ///< the products that it concerns, and perhaps "stats"
};

/// In the order in which to set them.
std::vector<OptionDescription> option_descriptions();

}  // namespace clino
#pragma GCC visibility pop

#include "io/comparison.hpp"

#include <cstring>
#include <set>

#include <fmt/ranges.h>

#include "core/parallel.hpp"
#include "core/pipeline/plan.hpp"
#include "core/platform/path.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "gdal/session.hpp"
#include "geo/crs.hpp"
#include "io/band_pairs.hpp"
#include "io/input/gdal_source.hpp"
#include "io/output/description.hpp"
#include "io/tiles/listing.hpp"

namespace clino {
namespace {

using Cell = Comparison::Cell;

// One band of one of the two rasters, with every value taken as it is.
struct ComparedBand {
  ComparedBand(const std::string& path, int band, Warnings& warnings, const Progress& keep_going) {
    const InputOptions options{.band = band, .trust_heights = true};
    const GdalLog log;
    RasterFile file = open_raster_file(path, {options, North::grid, false, warnings, keep_going});
    GDALDatasetH dataset = file.input.dataset.get();
    is_text = driver_of(dataset) == "MEM";  // which holds a parsed text grid
    place = file.place;
    place.crs = crs_in(file);
    scale = file.bands.scale;
    offset = file.heights().offset;
    Metadata about = items_of_band(dataset, band);
    is_aspect = about[product_key] == "aspect" && !about.contains("CLINO_CLASSES");
    source.emplace(std::move(file), 0, HeightRules(), warnings);
    offset += scale * source->base();
    layout = source->layout();
    log.require_no_hidden_failure();
  }

  HeightBuffer read(const Rect& area, std::vector<std::byte>& room) {
    room.resize(area.cells() * layout.cell_bytes());
    const HeightBuffer cells =
        layout.is_double
            ? HeightBuffer(dense_view(reinterpret_cast<double*>(room.data()), area.size()))
            : dense_view(reinterpret_cast<float*>(room.data()), area.size());
    if (!source->read(area, cells))
      std::visit([]<class T>(View<T> all) { fill_cells(all, not_a_number<T>); }, cells);
    return cells;
  }

  template <class T>
  [[nodiscard]] double value_of(T stored) const {
    const double number = is_rounded ? static_cast<float>(stored) : stored;
    return std::abs(stored) <= height_limit ? number * scale + offset : NAN;
  }

  Georeference place;
  double scale = 1;
  double offset = 0;
  bool is_aspect = false;
  bool is_text = false;
  bool is_rounded = false;  // to Float32
  std::optional<GdalSource> source;
  SourceLayout layout;
};

// What is found in some cells. Ties go to the first cell, so the result does not depend on the
// threads.
struct Differences {
  Comparison totals;
  std::optional<Cell> first_mismatch;

  void add(const Differences& more) {
    const auto is_earlier = [](const Cell& one, const Cell& other) {
      return std::tie(one.file, one.band, one.row, one.column) <
             std::tie(other.file, other.band, other.row, other.column);
    };
    const Comparison& theirs = more.totals;
    totals.cells += theirs.cells;
    totals.cells_over += theirs.cells_over;
    totals.nodata_mismatches += theirs.nodata_mismatches;
    if (theirs.worst && (theirs.max_difference > totals.max_difference ||
                         (theirs.max_difference == totals.max_difference &&
                          is_earlier(*theirs.worst, totals.worst.value())))) {
      totals.max_difference = theirs.max_difference;
      totals.worst = theirs.worst;
    }
    if (more.first_mismatch &&
        (!first_mismatch || is_earlier(*more.first_mismatch, *first_mismatch)))
      first_mismatch = more.first_mismatch;
  }
};

class Comparer {
 public:
  Comparer(double tolerance, int threads) : tolerance_(tolerance), threads_(threads) {}

  void compare_files(const std::string& a, const std::string& b, const std::string& name,
                     const Progress& progress) {
    const std::string lead = name.empty() ? "" : name + ": ";
    const BandPairs pairs = paired_bands(a, b, as_opening_step(progress));
    if (!pairs.mismatch.empty()) note_mismatch(lead + pairs.mismatch);
    const auto count = static_cast<int>(pairs.all.size());
    for (int k = 0; k < count; ++k) {
      Warnings ignored;  // they are about reading a file as a DEM
      const auto& [of_a, of_b] = pairs.all[k];
      ComparedBand one(of_a.path, of_a.number, ignored, progress);
      ComparedBand other(of_b.path, of_b.number, ignored, progress);
      // A text grid has only the digits that tell one Float32 from the next.
      one.is_rounded = one.is_text && !other.layout.is_double;
      other.is_rounded = other.is_text && !one.layout.is_double;
      compare_grids(one, other, lead);
      if (one.place.size != other.place.size) return;
      compare_cells(one, other, {name, k + 1},
                    [&](double done) { return !progress || progress((k + done) / count); });
    }
  }

  void note_mismatch(std::string sentence) {
    std::vector<std::string>& all = found_.totals.mismatches;
    // The bands of a file usually share a grid, and so differ in the same ways.
    if (said_.insert(sentence).second) all.push_back(std::move(sentence));
  }

  [[nodiscard]] Comparison result() const {
    Comparison result = found_.totals;
    result.tolerance = tolerance_;
    if (result.cells_over == 0 && found_.first_mismatch) result.worst = found_.first_mismatch;
    return result;
  }

 private:
  void compare_grids(const ComparedBand& one, const ComparedBand& other, const std::string& lead) {
    const Georeference& a = one.place;
    const Georeference& b = other.place;
    constexpr double slack = 1e-3;  // of a cell, since formats of text round their numbers
    if (a.size != b.size) {
      note_mismatch(fmt::format("{}A has {} x {} cells and B has {} x {}.", lead, a.size.width,
                                a.size.height, b.size.width, b.size.height));
    } else if (a.transform != b.transform &&
               !(a.transform && b.transform &&
                 same_grid(*a.transform, *b.transform, a.size, slack))) {
      const auto shown = [](const std::optional<GeoTransform>& transform) {
        return transform ? fmt::format("({})", fmt::join(*transform, ", ")) : "none";
      };
      note_mismatch(fmt::format("{}The grids differ: A's geotransform is {} and B's is {}.", lead,
                                shown(a.transform), shown(b.transform)));
    }
    if (a.crs.empty() != b.crs.empty()) {
      note_mismatch(fmt::format("{}Only {} has a CRS.", lead, a.crs.empty() ? "B" : "A"));
    } else if (!same_crs(a.crs, b.crs) && !same_crs(as_in_prj(a.crs), b.crs) &&
               !same_crs(a.crs, as_in_prj(b.crs))) {
      note_mismatch(lead + "The CRSs differ; gdalsrsinfo shows each of them.");
    }
  }

  template <class A, class B>
  Differences differences_in(const ComparedBand& one, View<A> a, const ComparedBand& other,
                             View<B> b, const Cell& corner) const {
    Differences found{{.cells = a.size().cells()}};
    Comparison& totals = found.totals;
    const bool stored_alike =
        std::is_same_v<A, B> && one.scale == other.scale && one.offset == other.offset;
    const bool is_circular = one.is_aspect || other.is_aspect;
    const auto cell_at = [&](Index x, Index y) {
      Cell cell = corner;
      cell.column += x;
      cell.row += y;
      cell.a = one.value_of(a.at(x, y));
      cell.b = other.value_of(b.at(x, y));
      return cell;
    };
    for (Index y = 0; y < a.height; ++y) {
      if (stored_alike && std::memcmp(a.row(y), b.row(y), a.width * sizeof(A)) == 0) continue;
      for (Index x = 0; x < a.width; ++x) {
        const double first = one.value_of(a.at(x, y));
        const double second = other.value_of(b.at(x, y));
        double difference = std::abs(first - second);
        if (is_circular && difference > 180) difference = std::abs(std::remainder(difference, 360));
        totals.cells_over += difference > tolerance_ ? 1 : 0;
        if (difference <= totals.max_difference) continue;
        if (!std::isnan(difference)) {
          totals.max_difference = difference;
          totals.worst = cell_at(x, y);
        } else if (std::isnan(first) != std::isnan(second) && totals.nodata_mismatches++ == 0) {
          found.first_mismatch = cell_at(x, y);
        }
      }
    }
    return found;
  }

  // A part has whole blocks of both files. Strips beside tiles make it a whole row of tiles, which
  // is cut lower if it is too large, at the cost of decoding those tiles again.
  static Size part_for(const SourceLayout& a, const SourceLayout& b) {
    constexpr Index most_cells = Index{1} << 23;
    Size unit{std::max(a.block.width, b.block.width), std::max(a.block.height, b.block.height)};
    if (!a.concurrent || !b.concurrent) unit.width = a.size.width;
    if (unit.cells() > std::max({most_cells, a.block.cells(), b.block.cells()}))
      unit.height = ceil_div(most_cells, unit.width);
    return repeated(unit, 256, Index{1} << 16, a.size);
  }

  void compare_cells(ComparedBand& one, ComparedBand& other, const Cell& of_band,
                     const Progress& progress) {
    const Tiling parts{one.place.size, part_for(one.layout, other.layout)};
    const Index part_bytes =
        parts.piece.cells() * (one.layout.cell_bytes() + other.layout.cell_bytes());
    const Index threads = one.layout.concurrent && other.layout.concurrent
                              ? std::clamp<Index>(192 * mebibyte / part_bytes, 1, threads_)
                              : 1;
    const auto area_of = [&](Index k) {
      return parts.at(k % parts.columns(), k / parts.columns());
    };
    const auto make_worker = [&]() -> Worker {
      return [&, rooms = std::array<std::vector<std::byte>, 2>()](
                 Index k, const Progress& /*keep_going*/) mutable {
        constexpr Index fetched_at_once = 16;
        std::vector<Rect> coming;
        for (Index next = k;
             k % fetched_at_once == 0 && next < std::min(k + 2 * fetched_at_once, parts.count());
             ++next)
          coming.push_back(area_of(next));
        for (ComparedBand* band : {&one, &other}) {
          if (!coming.empty()) band->source->expect(coming);
        }
        const Rect area = area_of(k);
        const Cell corner{of_band.file, of_band.band, area.x, area.y};
        Differences found =
            std::visit([&](auto a, auto b) { return differences_in(one, a, other, b, corner); },
                       one.read(area, rooms[0]), other.read(area, rooms[1]));
        for (std::optional<Cell>* cell : {&found.totals.worst, &found.first_mismatch}) {
          if (!*cell || !one.place.transform) continue;
          const MapPoint centre =
              map_point(*one.place.transform, static_cast<double>((*cell)->column) + 0.5,
                        static_cast<double>((*cell)->row) + 0.5);
          (*cell)->x = centre.x;
          (*cell)->y = centre.y;
        }
        const std::scoped_lock lock(mutex_);
        found_.add(found);
      };
    };
    for_each_item(parts.count(), static_cast<int>(threads), make_worker, progress);
  }

  double tolerance_;
  int threads_;
  std::mutex mutex_;
  Differences found_;
  std::set<std::string> said_;
};

// The paths of a folder's rasters within it, at any depth. A VRT is left out, since it would only
// have the tiles beside it read again.
std::set<std::string> rasters_in(const std::string& folder) {
  const GdalLog log;
  std::set<std::string> names;
  std::vector<std::string> entries = log.with_root_cause(
      [&] { return take_strings(VSIReadDirRecursive(name_for_gdal(folder).c_str())); });
  // A Zarr store is one raster, whatever it is called.
  std::set<std::string> stores;
  for (const std::string& name : entries) {
    if (is_one_of(Path(name).filename().string(), {".zgroup", ".zarray", "zarr.json"}))
      stores.insert(Path(name).parent_path());
  }
  for (std::string& name : entries) {
    for (Path outer = Path(name).parent_path(); !outer.empty(); outer = outer.parent_path()) {
      if (stores.contains(outer)) name = outer;
    }
    // Beside a DEM, a picture is a preview. Among results, it is one of them.
    const bool is_picture = is_one_of(extension_of(name), {"jpg", "jpeg", "gif", "kmz"});
    if (name.ends_with('/') || name.starts_with('.') || contains(name, "/.") ||
        (is_side_file(name) && !is_picture) || names.contains(name) ||
        is_one_of(extension_of(name), {"vrt", "csv", "tsv", "txt"}))
      continue;
    if (has_raster_extension(name) || open_raster(fmt::format("{}/{}", folder, name)))
      names.insert(name);
  }
  return names;
}

}  // namespace

Comparison compare_paths(const std::string& a, const std::string& b, double tolerance, int threads,
                         const Progress& progress) {
  register_drivers();
  Comparer comparer(tolerance, threads);
  const bool are_folders = is_folder_of_tiles(a);
  if (are_folders != is_folder_of_tiles(b)) {
    throw InputError(fmt::format(
        "{} is a folder and {} is not; to compare a folder of tiles with one raster, name its VRT.",
        are_folders ? a : b, are_folders ? b : a));
  }
  if (!are_folders) {
    comparer.compare_files(a, b, "", progress);
    return comparer.result();
  }

  const auto bare = [](const std::string& folder) {
    return folder.substr(0, folder.find_last_not_of('/') + 1);
  };
  const std::set<std::string> of_a = rasters_in(bare(a));
  const std::set<std::string> of_b = rasters_in(bare(b));
  std::set<std::string> all = of_a;
  all.insert(of_b.begin(), of_b.end());
  if (all.empty()) throw InputError(fmt::format("Neither {} nor {} holds a raster.", a, b));
  for (double done = 0; const std::string& name : all) {
    if (of_a.contains(name) && of_b.contains(name)) {
      comparer.compare_files(
          bare(a) + "/" + name, bare(b) + "/" + name, name, [&](double fraction) {
            return !progress || progress((done + fraction) / static_cast<double>(all.size()));
          });
    } else {
      comparer.note_mismatch(fmt::format("Only {} has {}.", of_a.contains(name) ? "A" : "B", name));
    }
    ++done;
  }
  return comparer.result();
}

}  // namespace clino

#include "io/polygons/tracing.hpp"

#include <gdal_alg.h>

#include <unordered_map>

#include "core/contract.hpp"
#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "gdal/quirks/quirks.hpp"
#include "io/area.hpp"
#include "io/zones/layers.hpp"

namespace clino {
namespace {

// A batch's patches start in one square, and are no larger than it. The squares grow fourfold, so
// the batches of each size cover the raster four times at most.
std::tuple<Index, Index, Index> batch_of(const ClassPatch& patch) {
  Index side = 256;
  while (side < std::max(patch.bounds.width, patch.bounds.height)) side *= 4;
  return {side, patch.bounds.y / side, patch.bounds.x / side};
}

// Cuts a ring into loops wherever it touches itself. Before 3.7, GDAL makes one ring of an outline
// and a hole that meet at a corner, which is not a valid polygon.
void add_simple_loops(const Ring& closed, Polygon& loops) {
  Ring path;
  if (closed.size() < 9) return loops.emplace_back(closed).pop_back();  // too short for two loops
  std::unordered_map<Index, std::size_t> places(closed.size());
  const auto key_of = [](MapPoint point) {
    return static_cast<Index>(point.y) << 32 | static_cast<Index>(point.x);
  };
  for (const MapPoint point : closed) {
    const auto [seen, is_new] = places.try_emplace(key_of(point), path.size());
    if (is_new) {
      path.push_back(point);
      continue;
    }
    const std::size_t start = seen->second;
    loops.emplace_back(path.begin() + static_cast<Index>(start), path.end());
    for (; path.size() > start + 1; path.pop_back()) places.erase(key_of(path.back()));
  }
}

std::pair<double, double> top_left_of(const Ring& ring) {
  std::pair corner{ring.front().y, ring.front().x};
  for (const MapPoint point : ring) corner = std::min(corner, {point.y, point.x});
  return corner;
}

}  // namespace

PatchTracer::PatchTracer(Patches& patches, const GeoTransform& transform, int threads,
                         Progress keep_going)
    : patches_(patches),
      transform_(transform),
      threads_(threads),
      keep_going_(std::move(keep_going)) {
  std::ranges::stable_sort(patches_.all, {}, batch_of);
}

Polygon PatchTracer::outline_of(Index patch) {
  if (patch >= first_traced_ + std::ssize(traced_)) trace_from(patch);
  return std::move(traced_.at(patch - first_traced_));
}

void PatchTracer::trace_from(Index patch) {
  const std::vector<ClassPatch>& all = patches_.all;
  constexpr Index runs_per_thread = Index{1} << 18;
  std::vector<Index> starts{patch};
  for (Index end = patch, runs = 0; end < std::ssize(all) && (runs < runs_per_thread * threads_ ||
                                                              std::ssize(starts) <= threads_);) {
    const auto batch = batch_of(all[end]);
    for (; end < std::ssize(all) && batch_of(all[end]) == batch; ++end)
      runs += all[end].end_run - all[end].first_run;
    starts.push_back(end);
  }
  first_traced_ = patch;
  traced_.assign(starts.back() - patch, {});
  const Worker trace = [&](Index batch, const Progress& keep_going) {
    trace_batch(starts[batch], starts[batch + 1], keep_going);
  };
  for_each_item(
      std::ssize(starts) - 1, threads_, [&] { return Worker(trace); },
      as_finishing_step(keep_going_));
}

void PatchTracer::trace_batch(Index first, Index end, const Progress& keep_going) {
  const auto batch = std::span(patches_.all).subspan(first, end - first);
  std::vector<Rect> boxes(batch.size());
  std::ranges::transform(batch, boxes.begin(), &ClassPatch::bounds);
  const Rect bounds = bounding(std::move(boxes));

  const GdalLog log;
  const char* failure = "Cannot trace the polygons";
  const Dataset raster(GDALCreate(GDALGetDriverByName("MEM"), "", static_cast<int>(bounds.width),
                                  static_cast<int>(bounds.height), 1, GDT_Byte, nullptr));
  const Dataset store(
      GDALCreate(GDALGetDriverByName(memory_vector_driver), "", 0, 0, 0, GDT_Unknown, nullptr));
  GeoTransform in_cells{static_cast<double>(bounds.x), 1, 0, static_cast<double>(bounds.y), 0, 1};
  log.require<OutputError>(
      raster && store && GDALSetGeoTransform(raster.get(), in_cells.data()) == CE_None, failure);
  GDALRasterBandH band = GDALGetRasterBand(raster.get(), 1);
  OGRLayerH layer = GDALDatasetCreateLayer(store.get(), "outlines", nullptr, wkbPolygon, nullptr);
  auto* cells = static_cast<std::uint8_t*>(GDALGetInternalHandle(raster.get(), "MEMORY1"));
  log.require<OutputError>(layer != nullptr && cells != nullptr, failure);
  for (const ClassPatch& patch : batch) {
    for (Index k = patch.first_run; k < patch.end_run; ++k) {
      const ClassRun& run = patches_.runs[k];
      std::fill_n(cells + (run.y - bounds.y) * bounds.width + run.begin - bounds.x,
                  run.end - run.begin, run.number);
    }
  }
  ProgressRelay relay(keep_going);
  const CPLErr status = GDALPolygonize(band, band, layer, -1, nullptr, ProgressRelay::ask, &relay);
  relay.rethrow();
  log.require<OutputError>(status == CE_None && OGR_L_GetFeatureCount(layer, TRUE) == end - first,
                           failure);

  const auto corner_of = [&](const ClassPatch& patch) {
    const ClassRun& run = patches_.runs[patch.first_run];
    return std::pair<double, double>(run.y, run.begin);
  };
  OGR_L_ResetReading(layer);
  while (const Feature feature{OGR_L_GetNextFeature(layer)}) {
    Polygon loops;
    const Shapes shapes = shapes_of(feature.get());
    for (const Ring& ring : shapes.polygons.at(0)) add_simple_loops(ring, loops);
    // Holes lie within the outside, so only the outside can have the top left corner.
    std::vector<std::pair<double, double>> corners(loops.size());
    std::ranges::transform(loops, corners.begin(), top_left_of);
    const auto outside = std::ranges::min_element(corners);
    std::swap(loops.front(), loops[outside - corners.begin()]);
    const auto corner = *outside;
    const auto patch = std::ranges::lower_bound(batch, corner, {}, corner_of);
    assert_that(patch != batch.end() && corner_of(*patch) == corner, "each outline is a patch's");
    const bool is_mirrored = steps_of(transform_).determinant() < 0;
    for (Ring& ring : loops) {
      if (((signed_area(ring) > 0) != is_mirrored) != (&ring == loops.data()))
        std::ranges::reverse(ring);
      for (MapPoint& point : ring) point = map_point(transform_, point.x, point.y);
    }
    traced_[first - first_traced_ + (patch - batch.begin())] = std::move(loops);
  }
}

}  // namespace clino

#include "io/zones/zone_outlines.hpp"

#include "geo/zones/line_placer.hpp"
#include "io/zones/layers.hpp"

namespace clino {

std::vector<Ring> outlines_of_zones(const ShapeSource& zones, const Georeference& raster) {
  const GdalLog suppressed;  // any warnings were given when the zones were first read
  const Dataset dataset = zones.path.empty() ? nullptr : open_shapes(zones.path);
  if (!dataset) return {};
  OGRLayerH layer = chosen_layer(dataset.get(), zones.path, zones.layer, zones.use);
  Warnings unsaid;
  const LinePlacer placer(crs_of_layer(dataset.get(), layer, raster, zones.path, unsaid), raster);
  std::vector<Ring> outlines;
  const auto add = [&](const Ring& line) {
    for (Ring& placed : placer.place(line)) {
      if (meets(bounds_of(placed), raster.size)) outlines.push_back(std::move(placed));
    }
  };
  OGR_L_ResetReading(layer);
  while (const Feature feature{OGR_L_GetNextFeature(layer)}) {
    const Shapes shapes = shapes_of(feature.get());
    for (const Polygon& polygon : shapes.polygons) std::ranges::for_each(polygon, add);
    for (const Ring& line : shapes.lines) add(placer.the_short_way(line));
    for (const MapPoint point : shapes.points) add({point});
  }
  return outlines;
}

}  // namespace clino

#pragma once

#include <unordered_map>

#include "core/totals/zones.hpp"
#include "io/zones/layers.hpp"

namespace clino {

// Assigns each feature of a layer to a zone. Zones are numbered from 0, in order of first
// appearance.
class ZoneNaming {
 public:
  // Throws InputError if the layer lacks the source's field. Lines are never merged, and by default
  // they take their names from a field called "name", as GPX has.
  ZoneNaming(OGRLayerH layer, const ShapeSource& source);

  // Returns the zone of the next feature; call it once for each feature, in order. Without a zone
  // field, every feature is a separate zone, even if two features have the same ID.
  ZoneName of(OGRFeatureH feature);

 private:
  int field_;
  bool merges_;
  ZoneId count_ = 0;
  std::unordered_map<std::string, ZoneId> ids_;
};

}  // namespace clino

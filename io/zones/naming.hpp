#pragma once

#include <unordered_map>

#include "core/totals/zones.hpp"
#include "io/zones/layers.hpp"

namespace clino {

// Which zone each of a layer's features is in. Zones are numbered from 0, as they are first met.
class ZoneNaming {
 public:
  // Throws InputError if the layer lacks the field.
  ZoneNaming(OGRLayerH layer, const Questions& questions);

  // Of the next feature. Without a field, each is a zone, even if another has its ID.
  ZoneName of(OGRFeatureH feature);

 private:
  int field_;
  ZoneId count_ = 0;
  std::unordered_map<std::string, ZoneId> ids_;
};

}  // namespace clino

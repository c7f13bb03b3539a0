#pragma once

#include <string>
#include <vector>

#include "clino/options.hpp"

namespace clino {

enum class LayerUse { zones, clip, lines };

// A layer of shapes that a job reads.
struct ShapeSource {
  LayerUse use = LayerUse::zones;
  std::string path;   // empty if the job has none
  std::string layer;  // if empty, chosen_layer() picks it
  std::string field;  // the attribute that names each feature
};

inline ShapeSource zones_of(const Questions& questions) {
  return {LayerUse::zones, questions.zones, questions.zone_layer, questions.zone_field};
}

inline ShapeSource lines_of(const LineOptions& options) {
  return {LayerUse::lines, options.lines, options.layer, options.field};
}

inline std::vector<ShapeSource> shapes_read_by(const Options& options) {
  return {zones_of(options.questions),
          lines_of(options.grade),
          {LayerUse::clip, options.input.clip, options.input.clip_layer}};
}

}  // namespace clino

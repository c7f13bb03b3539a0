#pragma once

#include "io/output/table.hpp"
#include "io/report/report_format.hpp"
#include "io/zones/layers.hpp"

namespace clino {

// How the zones' features are to be stored, which one reading of them decides before the pass.
struct LayerPlan {
  OGRwkbGeometryType type = wkbNone;
  bool forces_type = false;     // the shapes are converted to `type`
  bool lacks_shapes = false;    // some row has none
  Crs crs;                      // of the zones' coordinates; null if that is not known
  Crs stored_crs;               // if the format needs another
  std::vector<int> text_bytes;  // of the longest value of each of the features' fields
};

// A new layer of a report, filled a row at a time.
class ReportLayer {
 public:
  struct Setting {
    const ReportFormat& format;
    const LayerPlan& plan;
    std::string name;
    OGRLayerH features;  // null if the zones have none
    const std::vector<Column>& columns;
    const GdalLog& log;
    std::string failure;  // the start of an error's sentence
  };

  ReportLayer(GDALDatasetH dataset, Setting setting);

  // `feature` is null if the zones have none. Only a zone's first row gets the amounts that add up,
  // so that the sum of a column is right.
  void add(const ZoneReport& zone, OGRFeatureH feature, bool is_first_of_zone);

 private:
  void require(bool succeeded) const {
    setting_.log.require<OutputError>(succeeded, setting_.failure);
  }
  int add_field(const std::string& name, OGRFieldType type, OGRFieldDefnH like = nullptr,
                int text_bytes = 0);
  void set_shape(OGRFeatureH row) const;

  Setting setting_;
  std::string field_types_;  // that the driver has
  OGRLayerH layer_ = nullptr;
  CrsTransform to_stored_;
  std::vector<int> places_;  // of the features' own fields
  int zone_place_ = 0;       // the columns follow it
  std::vector<bool> adds_up_;
};

// The shape as one of that type, if it can be. It takes the shape over.
Shape forced_to(Shape shape, OGRwkbGeometryType type);

}  // namespace clino

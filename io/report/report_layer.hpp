#pragma once

#include "io/output/table.hpp"
#include "io/report/report_format.hpp"
#include "io/zones/layers.hpp"

namespace clino {

// How the zones' features will be stored in the report. It is decided by reading the features once,
// before the pass.
struct LayerPlan {
  OGRwkbGeometryType type = wkbNone;
  bool forces_type = false;     // the shapes are converted to `type`
  bool lacks_shapes = false;    // at least one row has no geometry
  Crs crs;                      // the CRS of the zones' coordinates; null if unknown
  Crs stored_crs;               // the CRS to reproject to; null if the format can use `crs`
  std::vector<int> text_bytes;  // for each source field, the length of its longest value
};

// A new layer of a report, filled a row at a time.
class ReportLayer {
 public:
  struct Setting {
    const ReportFormat& format;
    const LayerPlan& plan;
    std::string name;
    OGRLayerH features;  // the zones' source layer; null if they have no features
    const Table& table;
    const GdalLog& log;
    std::string failure;  // the start of every error message
  };

  ReportLayer(GDALDatasetH dataset, Setting setting);

  // Appends a row of the table. `feature`, if not null, supplies the row's own fields and its
  // shape. Otherwise the row has `shape`, which may be null. A zone with several features has
  // several rows. Only its first row gets the additive values (counts, areas and lengths), so that
  // the sum of a column is correct.
  void add(Index number, OGRFeatureH feature, Shape shape, bool is_first_of_zone = true);

 private:
  void require(bool succeeded) const {
    setting_.log.require<OutputError>(succeeded, setting_.failure);
  }
  int add_field(const std::string& name, OGRFieldType type, OGRFieldDefnH like = nullptr,
                int text_bytes = 0);
  void move_to_lon_lat(OGRGeometryH shape) const;
  void set_shape(OGRFeatureH row, Shape shape) const;

  Setting setting_;
  std::string field_types_;  // the field types that the driver supports
  OGRLayerH layer_ = nullptr;
  CrsTransform to_stored_;
  CrsTransform to_pacific_;         // from longitudes of -180 to 180, to those of 0 to 360
  std::vector<int> field_indices_;  // for each source field, its index in this layer
  int first_column_index_ = 0;      // of the table's first column; any names come just before it
  std::vector<bool> adds_up_;
};

// Converts the shape to `type`, or returns it unchanged if that is impossible. Takes ownership.
Shape forced_to(Shape shape, OGRwkbGeometryType type);

}  // namespace clino

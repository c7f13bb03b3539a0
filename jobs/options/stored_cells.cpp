#include "jobs/options/stored_cells.hpp"

#include <cmath>

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "io/output/description.hpp"

namespace clino {
namespace {

CellFormat packed(CellFormat cells, const OutputOptions& options) {
  if (!options.type && !options.scale && !options.nodata) return cells;
  Packing packing{options.type.value_or(cells.type()), options.scale.value_or(1)};
  const double nodata =
      options.nodata.value_or(packing.type == cells.type()        ? cells.nodata
                              : packing.type == CellType::float32 ? CellFormat().nodata
                              : packing.type == CellType::int16   ? packing.lowest()
                                                                  : packing.highest());
  packing.nodata = static_cast<float>(nodata);
  packing.full_circle = static_cast<float>(cells.full_circle / packing.scale);
  const bool fits = packing.type == CellType::float32
                        ? std::isnan(nodata) || std::isfinite(packing.nodata)
                        : nodata == std::floor(nodata) && nodata >= packing.lowest() &&
                              nodata <= packing.highest();
  if (!fits)
    throw UsageError(fmt::format("--nodata {} is not a value that {} holds.", readable(nodata),
                                 name_of(packing.type)),
                     "nodata");
  cells.packing = packing;
  cells.is_packed =
      packing.type != cells.type() || packing.scale != 1 || packing.nodata != cells.nodata;
  return cells;
}

CellFormat float_cells(const Product& product, const OutputOptions& options,
                       float nodata = CellFormat().nodata) {
  const std::optional<double> precision = options.precision;
  CellFormat cells = packed(
      {.nodata = nodata,
       .reduction = product.is_direction() ? Reduction::average_direction : Reduction::average,
       .full_circle = product.is_direction() ? 360 : INFINITY},
      options);
  if (precision && !cells.is_integer())
    cells.rounding_step = std::ldexp(1.0F, std::clamp(std::ilogb(*precision), -126, 100));
  return cells;
}

}  // namespace

CellFormat main_cell_format(const Product& product, bool classes, const OutputOptions& options) {
  const bool as_bytes = options.type.value_or(CellType::byte) == CellType::byte && !options.scale;
  if (classes && !as_bytes)
    throw UsageError("Classes are stored as Byte, so they take no --scale and no other --type.",
                     "scale");
  if (classes)
    return packed({.bytes = true, .nodata = 0, .reduction = Reduction::nearest}, options);
  return product.value_kind == ValueKind::shade && as_bytes ? packed(byte_cells, options)
                                                            : float_cells(product, options);
}

// The usual nodata, -9999, is the depth of some of the sea floor, so no stack uses it.
CellFormat band_cell_format(const Product& product, const OutputOptions& options) {
  CellFormat cells = float_cells(product, options, std::numeric_limits<float>::lowest());
  if (product.value_kind == ValueKind::shade || !product.categories.empty())
    cells.rounding_step = 1;
  if (!product.categories.empty()) cells.reduction = Reduction::nearest;
  return cells;
}

CellFormat also_cell_format(const Product& product, const OutputOptions& options) {
  if (!product.categories.empty()) return main_cell_format(product, true, {});
  return product.value_kind == ValueKind::shade ? byte_cells : float_cells(product, options);
}

}  // namespace clino

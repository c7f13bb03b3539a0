#pragma once

#include "io/grade/segments.hpp"
#include "io/output/table.hpp"

namespace clino {

// Both tables refer to their arguments. Every line must have the same classes.
Table table_of_lines(const std::vector<LineReport>& lines, ReportLengthUnit unit);

// `measured` has the segments of all the lines, in order, and gives their shapes.
Table table_of_segments(const std::vector<LineReport>& lines,
                        const std::vector<MeasuredSegment>& measured, const GeoTransform& transform,
                        ReportLengthUnit unit);

}  // namespace clino

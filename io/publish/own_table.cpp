#include "io/publish/own_table.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "io/publish/store.hpp"

namespace clino {

bool is_clinos_table(const Location& file) {
  std::string start = start_of(file, 128);
  std::ranges::replace(start, '\t', ',');
  return start.starts_with("zone,count,min,max,mean,stddev,area_") ||
         (start.starts_with("line,length_") &&
          contains(start, ",mean_grade,max_grade,max_sustained_grade,")) ||
         (start.starts_with("line,station_") &&
          contains(start, ",elevation,grade,cross_slope,part,"));
}

}  // namespace clino

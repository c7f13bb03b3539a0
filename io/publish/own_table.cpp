#include "io/publish/own_table.hpp"

#include <algorithm>

#include "io/publish/store.hpp"

namespace clino {

bool is_clinos_table(const Location& file) {
  std::string start = start_of(file, 64);
  std::ranges::replace(start, '\t', ',');
  return start.starts_with("zone,count,min,max,mean,stddev,area_") ||
         start.starts_with("line,length_") || start.starts_with("line,station_");
}

}  // namespace clino

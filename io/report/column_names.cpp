#include "io/report/column_names.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace clino {

std::vector<std::string> shortened_column_names(const std::vector<Column>& columns,
                                                std::size_t longest) {
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), &Column::name);
  if (longest == 0) return names;

  // A family is the set of columns whose names share a prefix. The prefix is shortened. Each name
  // keeps its suffix if all the names then fit; otherwise the columns are numbered.
  const auto shorten = [&](const std::string& start, const std::string& short_start) {
    std::vector<std::string*> family;
    std::size_t widest = 0;
    for (std::string& name : names) {
      if (!name.starts_with(start)) continue;
      family.push_back(&name);
      widest = std::max(widest, name.size());
    }
    if (widest <= longest) return;
    const bool fits = widest - start.size() + short_start.size() <= longest;
    for (std::size_t k = 0; k < family.size(); ++k)
      *family[k] =
          short_start + (fits ? family[k]->substr(start.size()) : fmt::format("{}", k + 1));
  };
  for (const Column& column : columns) {
    const std::string& name = column.name;
    if (name.starts_with("area_") && std::ranges::count(name, '_') == 1) shorten(name + "_", "a_");
    if (name.ends_with("_stddev"))
      shorten(name.substr(0, name.rfind('_') + 1), name.substr(0, 3) + "_");
  }
  shorten("cells_", "n_");
  for (const char* unit : {"m", "km", "ft", "mi"}) shorten(fmt::format("length_{}_", unit), "l_");
  for (const auto& [name, short_name] : {std::pair{"max_sustained_grade", "sustained"},
                                         {"max_cross_slope", "max_cross"},
                                         {"cross_slope", "cross"}})
    shorten(name, short_name);
  shorten("percent_", "p_");
  return names;
}

bool adds_up(const Column& column) {
  return column.is_count || column.name.starts_with("area_") || column.name.starts_with("length_m");
}

}  // namespace clino

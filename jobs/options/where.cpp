#include "jobs/options/where.hpp"

#include "core/totals/totals.hpp"
#include "jobs/options/value.hpp"
#include "kernels/catalogue.hpp"

namespace clino {
namespace {

float last_below(double bound) {
  return std::nextafter(first_at_or_above(bound), -INFINITY);
}

Condition parsed_condition(const std::string& text, Where& subject) {
  const auto refuse = [&](const char* reason) {
    throw UsageError(fmt::format("--where \"{}\" {}.", text, reason), "where",
                     ErrorCode::bad_value);
  };
  constexpr const char* usage =
      "should be like \"slope<10\", \"elevation>=800\" or aspect=135..225, in double quotes for "
      "the shell";
  const auto number_in = [&](std::string_view part) {
    const std::string_view digits = trimmed(part);
    double value = NAN;
    const auto [end, error] = std::from_chars(digits.data() + (digits.starts_with('+') ? 1 : 0),
                                              digits.data() + digits.size(), value);
    if (end != digits.data() + digits.size() || !(std::abs(value) <= height_limit)) refuse(usage);
    return value;
  };
  const std::size_t sign = text.find_first_of("<>=");
  if (sign == std::string::npos) refuse(usage);
  subject.name = lowercase(trimmed(text.substr(0, sign)));
  subject.product = &measure_named(subject.name.substr(0, subject.name.find_first_of(":@")));
  const Product& product = *subject.product;
  const bool or_equal = text[sign] != '=' && text[sign + 1] == '=';
  const std::string rest = text.substr(sign + (or_equal ? 2 : 1));
  if (text[sign] != '=') {
    const double bound = number_in(rest);
    return text[sign] == '<'
               ? Condition{.highest = or_equal ? -first_at_or_above(-bound) : last_below(bound)}
               : Condition{.lowest = or_equal ? first_at_or_above(bound) : -last_below(-bound)};
  }
  const std::size_t dots = rest.find("..");
  if (const auto all = product.categories; dots == std::string::npos && !all.empty()) {
    const auto named = std::ranges::find(all, lowercase(trimmed(rest)), &ProductCategory::name);
    const auto number = static_cast<float>(
        named != all.end() ? static_cast<double>(named - all.begin() + 1) : number_in(rest));
    return {.lowest = number, .highest = number};
  }
  if (dots == std::string::npos) refuse(usage);
  double from = number_in(rest.substr(0, dots));
  double to = number_in(rest.substr(dots + 2));
  if (product.value_kind == ValueKind::direction) {
    if (to - from >= 360) return {};
    from -= 360 * std::floor(from / 360);
    to -= 360 * std::floor(to / 360);
    if (from > to)
      return {.lowest = first_at_or_above(to), .highest = last_below(from), .outside = true};
  }
  if (from >= to) refuse("is an empty range");
  return {.lowest = first_at_or_above(from), .highest = last_below(to)};
}

}  // namespace

std::vector<Where> conditions_in(const Questions& questions) {
  if (std::ssize(questions.where) > most_conditions)
    throw UsageError(fmt::format("--where takes {} conditions at most.", most_conditions), "where",
                     ErrorCode::bad_value);
  std::vector<Where> all;
  all.reserve(questions.where.size());
  for (const std::string& text : questions.where) {
    Where& one = all.emplace_back();
    one.condition = parsed_condition(text, one);
  }
  return all;
}

std::vector<const Product*> with_required_products(std::vector<const Product*> products,
                                                   const Questions& questions) {
  const auto add = [&](const Product* product) {
    if (std::ranges::count(products, product) == 0) products.push_back(product);
  };
  for (const Where& one : conditions_in(questions)) add(one.product);
  for (const std::string& name : questions.measure) add(&measure_named(lowercase(name)));
  return products;
}

std::vector<Condition> conditions_on(const std::vector<const Product*>& planes,
                                     const Questions& questions) {
  std::vector<Condition> all;
  for (auto [product, condition, name] : conditions_in(questions)) {
    condition.plane = static_cast<int>(std::ranges::find(planes, product) - planes.begin());
    all.push_back(condition);
  }
  return all;
}

}  // namespace clino

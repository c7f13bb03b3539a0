#include "jobs/options/option.hpp"

#include "clino/errors.hpp"
#include "jobs/options/bands.hpp"
#include "jobs/options/over.hpp"
#include "jobs/options/where.hpp"
#include "kernels/catalogue.hpp"

namespace clino {
namespace {

void refuse_conflicts(const Options& options) {
  const auto refuse_if = [](bool conflict, const char* option, const char* problem,
                            ErrorCode code = ErrorCode::conflicting_options) {
    if (conflict) throw UsageError(fmt::format("--{} {}", option, problem), option, code);
  };
  const Light& light = options.stencil.light;
  const InputOptions& input = options.input;
  refuse_if(light.multidirectional && light.azimuth != Light().azimuth, "multidirectional",
            "has suns of its own, so it cannot go with --azimuth.");
  refuse_if(input.cell_size && input.distance == Distance::ground, "cell-size",
            "fixes the distances, so it cannot go with --distance ground.");
  refuse_if(input.cell_size && options.stencil.north == North::true_north, "cell-size",
            "sets the CRS aside, so it cannot go with --north true.");
  refuse_if(input.band && input.rgb, "rgb", "reads bands 1 to 3, so it cannot go with --band.");
  refuse_if(!options.questions.zone_field.empty() && options.questions.zones.empty(), "zone-field",
            "needs --zones.");
  refuse_if(!options.questions.zone_layer.empty() && options.questions.zones.empty(), "zone-layer",
            "needs --zones.");
  refuse_if(options.questions.coverage == Coverage::touched && options.questions.zones.empty(),
            "coverage", "needs --zones.");
  refuse_if(!input.clip_layer.empty() && input.clip.empty(), "clip-layer", "needs --clip.");
  refuse_if(!options.questions.report_layer.empty() && options.questions.report.empty(),
            "report-layer", "needs --report.");
  refuse_if(options.questions.min_area_m2 && options.questions.polygons.empty(), "min-area",
            "needs --polygons.");
  refuse_if(options.output.scale && options.output.precision, "scale",
            "sets the step, so it cannot go with --precision.");
  refuse_if(input.bbox_crs && !input.bbox, "bbox-crs", "needs --bbox.");
  refuse_if(input.bbox &&
                (input.bbox->y_min >= input.bbox->y_max || input.bbox->x_min == input.bbox->x_max),
            "bbox", "is XMIN,YMIN,XMAX,YMAX, with each minimum below its maximum.",
            ErrorCode::bad_value);
  for (const std::string& pair : options.execution.config)  // may hold a secret, so is never quoted
    refuse_if(pair.find('=') == std::string::npos || pair.starts_with('='), "config",
              "needs KEY=VALUE.", ErrorCode::bad_value);
  refuse_if(options.execution.gpu < 0, "device", "cuda:N counts from 0.", ErrorCode::bad_value);
}

const char* heading_of(OptionGroup group) {
  switch (group) {
    case OptionGroup::product: return "The product";
    case OptionGroup::input: return "The input (these win over what the file says)";
    case OptionGroup::area: return "The area";
    case OptionGroup::output: return "The output";
    case OptionGroup::questions: return "Classes, conditions and zones";
    case OptionGroup::lines: return "The lines";
    default: return "The run";
  }
}

}  // namespace

bool Option::is_for(Scope job) const {
  if (scope > Scope::rasters) return scope == job;
  if (job == Scope::grade) {
    return group == OptionGroup::input ||
           has_word(
               "units classes colors report report-layer preview overwrite bbox bbox-crs device "
               "threads memory config",
               name);
  }
  if (job == Scope::stack) {
    return group == OptionGroup::questions
               ? name == "where"
               : !has_word("over radius kind type scale colors also resume preview", name);
  }
  return scope <= job;
}

bool Option::is_default(const Options& options) const {
  return field.text(options) == field.text(Options());
}

void set_option(Options& options, std::string_view name, const std::string& text) {
  const OptionValue value{fmt::format("--{}", name), text};
  for (const Option& option : option_table()) {
    if (option.name != name) continue;
    try {
      return option.field.set(options, value);
    } catch (const UsageError& error) {
      throw UsageError(error.what(), name,
                       error.code() == ErrorCode::usage ? ErrorCode::bad_value : error.code());
    }
  }
  throw UsageError(fmt::format("There is no option {}.", value.flag), {},
                   ErrorCode::unknown_option);
}

Options with_settings(Options options, Settings settings) {
  const std::span<const Option> table = option_table();
  std::ranges::stable_sort(settings, {}, [&](const auto& setting) {
    return std::ranges::find(table, setting.first, &Option::name);
  });
  for (const auto& [name, text] : settings) set_option(options, name, text);
  return options;
}

Questions questions_with(const Options& options, const Settings& settings) {
  for (const auto& [name, text] : settings) {
    const auto option = std::ranges::find(option_table(), name, &Option::name);
    if (option != option_table().end() && option->group != OptionGroup::questions)
      throw UsageError(
          fmt::format("--{} is decided when the terrain is opened; give it there.", name), name,
          ErrorCode::no_effect);
  }
  return with_settings(options, settings).questions;
}

void require_effect(std::string_view option, const std::vector<std::string>& products,
                    const Options& options) {
  std::vector<const Product*> made;
  made.reserve(products.size());
  for (const std::string& name : products) {
    // The job itself refuses an option that it does not take at all.
    if (name == "grade" ||
        (name == "stack" && (options.output.bands.empty() || has_word("radius kind", option))))
      return;
    if (name != "stack") made.push_back(&measure_named(name));
  }
  for (const Band& band : bands_in(options)) made.push_back(band.product);
  for (const Also& also : options.output.also) made.push_back(&product_named(also.product));
  if (!options.output.preview.empty()) made.push_back(&product_named("hillshade"));

  // A kind suits either curvature or openness, and a real sun has its own position.
  const auto heeds_it = [&](const Product* one) {
    if (option == "kind" && is_of_openness(options.stencil.curvature) != one->has_rays())
      return false;
    return one->takes(option) &&
           !(one->follows_sun() &&
             has_word(one->footprint(options.stencil).ignored_parameters, option));
  };
  const auto owner = std::ranges::find_if(all_products(), [&](const Product& one) {
    return option == "kind" ? heeds_it(&one) : one.takes(option);
  });
  // For --over, the job gives a more specific error if a product does not support it.
  if (owner == all_products().end() || option == "over" ||
      std::ranges::any_of(with_required_products(made, options.questions), heeds_it))
    return;
  if (made.front()->follows_sun() && made.front()->takes(option)) {
    throw UsageError(
        fmt::format("--{} cannot go with --time, which places the sun itself.", option), option,
        ErrorCode::conflicting_options);
  }
  throw UsageError(
      fmt::format("--{} has no effect on {}: it is for {}, which this job does not make.", option,
                  made.front()->name, owner->name),
      option, ErrorCode::no_effect);
}

std::string with_keywords(std::string sentence) {
  constexpr std::string_view of_names = "abcdefghijklmnopqrstuvwxyz-";
  for (std::size_t at = 0; (at = sentence.find("--", at)) != std::string::npos; ++at) {
    std::string name = sentence.substr(at + 2, sentence.find_first_not_of(of_names, at) - at - 2);
    if ((at > 0 && sentence[at - 1] != ' ') ||
        std::ranges::count(option_table(), name, &Option::name) == 0)
      continue;
    std::ranges::replace(name, '-', '_');
    sentence.replace(at, name.size() + 2, name);
  }
  return sentence;
}

OptionDescription description_of(const Option& option) {
  OptionDescription description{
      .name = std::string(option.name),
      .value = option.placeholder.empty() ? option.field.choices : std::string(option.placeholder),
      .help = std::string(option.help),
      .default_value = option.field.text(Options()),
      .heading = heading_of(option.group),
      .repeats = option.field.repeats,
      .is_for_reading =
          option.scope <= Scope::arrays || option.name == "colors" ||
          (option.group != OptionGroup::output && option.group != OptionGroup::questions &&
           option.group != OptionGroup::lines)};
  for (const Product& product : all_products()) {
    if (option.is_for(Scope::rasters) && option.concerns(product))
      description.commands.emplace_back(product.name);
  }
  if (option.scope < Scope::rasters && option.concerns(product_named("slope"))) {
    description.commands.emplace_back("stats");
  }
  if (option.is_for(Scope::stack)) description.commands.emplace_back("stack");
  if (option.is_for(Scope::grade)) description.commands.emplace_back("grade");
  return description;
}

std::vector<OptionDescription> option_descriptions() {
  std::vector<OptionDescription> all;
  for (const Option& option : option_table()) all.push_back(description_of(option));
  return all;
}

void validate(const Options& options, Scope scope) {
  constexpr std::array takers{"a grid",    "an array", "stats, which writes no raster",
                              "a product", "a stack",  "grade"};
  for (const Option& option : option_table()) {
    if (!option.is_for(scope) && !option.is_default(options)) {
      const char* advice =
          option.scope == Scope::stack   ? "; it is for clino stack"
          : option.scope == Scope::grade ? "; it is for clino grade"
          : scope == Scope::stack && has_word("over radius kind", option.name)
              ? "; give each band its own, as in sky-view@10m or curvature:plan@90m"
              : "";
      throw UsageError(
          fmt::format("--{} has no effect on {}{}.", option.name,
                      option.scope > Scope::rasters ? "this job"
                                                    : takers.at(static_cast<std::size_t>(scope)),
                      advice),
          option.name, ErrorCode::no_effect);
    }
    if (option.limits.allow == nullptr) continue;
    const std::vector<double> numbers = option.field.numbers(options);
    if (!std::all_of(numbers.begin(), numbers.end(), option.limits.allow)) {
      throw UsageError(fmt::format("--{} must be {}.", option.name, option.limits.in_words),
                       option.name, ErrorCode::bad_value);
    }
  }
  refuse_conflicts(options);
  validate_over(options.stencil);
}

std::map<std::string, std::string> cell_settings(const Options& options, const Product& product) {
  std::map<std::string, std::string> settings;
  const std::vector<Where> conditions = conditions_in(options.questions);
  for (const Option& option : option_table()) {
    const bool affects_a_condition = std::ranges::any_of(
        conditions, [&](const Where& one) { return option.concerns(*one.product); });
    if (option.changes != Changes::cells || option.field.text(options).empty()) continue;
    if (!option.concerns(product) && !affects_a_condition) continue;
    std::string text(trimmed(option.field.text(options)));
    if (option.field.repeats) std::ranges::replace(text, '\n', ',');
    settings.emplace(option.name, text);
  }
  if (options.stencil.light.multidirectional && !product.follows_sun()) settings.erase("azimuth");
  if (options.stencil.north == North::automatic) settings.erase("north");
  if (options.input.distance == Distance::automatic) settings.erase("distance");
  // A condition's product may heed a parameter that this one ignores.
  const std::string_view ignored = product.has_rays() && !conditions.empty()
                                       ? ""
                                       : product.footprint(options.stencil).ignored_parameters;
  std::erase_if(settings, [&](const auto& setting) { return has_word(ignored, setting.first); });
  return settings;
}

std::map<std::string, std::string> file_settings(const Options& options) {
  std::map<std::string, std::string> settings;
  for (const Option& option : option_table()) {
    if (option.changes == Changes::file && !option.is_default(options)) {
      settings.emplace(option.name, option.field.text(options));
    }
  }
  return settings;
}

}  // namespace clino

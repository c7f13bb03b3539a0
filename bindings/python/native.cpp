// Exposes the engine as the module clino._native, whose interface is in _native.pyi. The Python
// package builds the public API on top of it.

#include <chrono>

#include "bindings/python/calls.hpp"
#include "bindings/python/interpreter.hpp"
#include "clino/clino.hpp"
#include "jobs/grade_job.hpp"

#include "jobs/options/option.hpp"
#include "jobs/tiles/folder_job.hpp"
#include "kernels/backends.hpp"
#include "kernels/catalogue.hpp"

namespace clino {
namespace {

std::string on_files(const std::string& product, const std::vector<std::string>& inputs,
                     const std::string& output, const Settings& settings,
                     const nb::handle& progress) {
  Options options = options_of(settings);
  options.progress = relay(progress);
  const WithoutGil released;
  return to_json(product == "stack" ? stack_file(inputs, output, options)
                                    : derive_file(product, inputs, output, options));
}

Answer stats_of_files(const std::vector<std::string>& inputs, const Settings& settings,
                      const nb::handle& progress) {
  Options options = options_of(settings);
  options.progress = relay(progress);
  const WithoutGil released;
  return answer_of(stats(inputs, options), options.questions.area_unit);
}

Answer grade_of_lines(const std::vector<std::string>& inputs, const Settings& settings,
                      const nb::handle& progress) {
  Options options = options_of(settings);
  options.progress = relay(progress);
  const WithoutGil released;
  const Report report = grade(inputs, options);
  return answer_of(report, table_of_lines(report.lines, options.grade.length_unit));
}

template <class Kind>
bool raise_if(const Error& error, const char* name) {
  if constexpr (!std::is_same_v<Kind, Error>) {
    if (dynamic_cast<const Kind*>(&error) == nullptr) return false;
  }
  const nb::module_ errors = nb::module_::import_("clino._errors");
  const nb::bytes text = as_python(with_keywords(error.what()));  // a path need not be UTF-8
  const nb::object raised = errors.attr("from_engine")(
      errors.attr(name), text, std::string(name_of(error.code())), error.option());
  if constexpr (std::is_same_v<Kind, TilesError>) {
    raised.attr("take_report")(to_json(static_cast<const Kind&>(error).report()));
  }
  PyErr_SetObject(raised.type().ptr(), raised.ptr());
  return true;
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    static_cast<void>(
        raise_if<TilesError>(error, "TilesError") || raise_if<UsageError>(error, "UsageError") ||
        raise_if<InputError>(error, "InputError") || raise_if<OutputError>(error, "OutputError") ||
        raise_if<DeviceError>(error, "DeviceError") || raise_if<Cancelled>(error, "Cancelled") ||
        raise_if<Error>(error, error.code() == ErrorCode::check_failed ? "CheckError" : "Error"));
  }
}

void define_options(nb::module_& module) {
  module.def("with_keywords", with_keywords);
  module.def("require_effect",
             [](const std::vector<std::string>& products, const Settings& settings) {
               const Options options = options_of(settings);
               for (const auto& [name, value] : settings) require_effect(name, products, options);
             });
  module.def("options", [] {
    constexpr std::array scopes{"grid", "arrays", "files", "rasters", "stack", "grade"};
    nb::list all;
    for (const Option& option : option_table()) {
      const OptionDescription about = description_of(option);
      all.append(nb::make_tuple(about.name, about.value, about.help, about.default_value,
                                about.repeats, about.commands,
                                scopes.at(static_cast<std::size_t>(option.scope)),
                                option.group == OptionGroup::questions, about.is_for_reading));
    }
    return all;
  });
}

Request request_for(const std::string& product, const std::string& folder,
                    const Settings& settings) {
  Options options = options_of(settings);
  options.progress = relay(Py_None);
  return raster_request(product_named(product), folder, options);
}

void define_tiles(nb::module_& module) {
  // A folder job that Python drives step by step, with the state that must live as long as the job.
  struct Held {
    explicit Held(Request asked) : request(std::move(asked)) {}

    Request request;
    JobSession session{request.options};
    Warnings warnings;
    std::optional<FolderJob> job;
  };
  struct Owner {
    std::unique_ptr<Held> held;

    [[nodiscard]] FolderJob& job() const { return held->job.value(); }
  };
  const auto make = [](Owner* self, const std::string& product,
                       const std::vector<std::string>& inputs, const std::string& folder,
                       const Settings& settings, Index window) {
    const WithoutGil released;
    auto held = std::make_unique<Held>(request_for(product, folder, settings));
    held->session.run([&] {
      held->job.emplace(survey_for_folders(inputs, held->request, held->warnings), held->request,
                        held->warnings, window);
    });
    new (self) Owner{std::move(held)};
  };
  const auto finish = [](const Owner& owner) {
    return to_json(owner.held->session.report_of([&] { return owner.job().finish(); }));
  };
  const auto batches = [](const Owner& owner, Index fewest) {
    nb::list all;
    for (const Batch& batch : owner.job().batches(fewest)) all.append(as_python(to_bytes(batch)));
    return all;
  };
  const nb::call_guard<WithoutGil> without_gil;
  nb::class_<Owner>(module, "FolderJob")
      .def("__init__", make)
      .def(
          "run",
          [](const Owner& owner) {
            owner.held->session.run([&] { owner.job().run(this_machine()); });
          },
          without_gil)
      .def("batches", batches)
      .def("add",
           [](const Owner& owner, const nb::bytes& result) {
             const BatchResult batch = batch_result_from({result.c_str(), result.size()});
             const WithoutGil released;
             owner.held->session.run([&] { owner.job().add(batch); });
           })
      .def("finish", finish, without_gil)
      .def("close", [](const Owner& owner) { owner.held->job.reset(); });

  const auto run = [](const std::string& product, const std::string& folder,
                      const Settings& settings, const nb::bytes& bytes,
                      const std::function<int()>& rank) {
    Batch batch = batch_from({bytes.c_str(), bytes.size()});
    BatchResult result;
    {
      const WithoutGil released;
      result = run_batch(std::move(batch), request_for(product, folder, settings),
                         names_a_gpu(settings) ? nullptr : rank);
    }
    return as_python(to_bytes(result));
  };
  module.def("run_batch", run, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace
}  // namespace clino

NB_MODULE(_native, module) {
  using namespace clino;
  const nb::arg arg;
  const auto or_none = nb::arg().none();
  nb::set_leak_warnings(false);  // the package caches grids until the interpreter ends
  nb::register_exception_translator(translate);
  module.def("stop_other_threads", stop_other_threads);
  module.def("forget_other_threads", forget_other_threads);
  define_arrays(module);
  define_options(module);
  define_tiles(module);
  define_terrain(module);
  module.def("on_files", on_files, arg, arg, arg, arg, or_none);
  module.def("stats_of_files", stats_of_files, arg, arg, or_none);
  module.def("grade_of_lines", grade_of_lines, arg, arg, or_none);
  module.def("has_categories",
             [](const std::string& product) { return !product_named(product).categories.empty(); });
  module.def("version", [] { return std::string(version()); });
  module.def("gpu_count", [] { return devices().gpus.size(); });
  module.def("products", [] {
    std::vector<std::tuple<std::string, std::string, std::vector<std::string>>> all;
    for (const ProductName& one : products()) all.emplace_back(one.name, one.summary, one.options);
    return all;
  });
}

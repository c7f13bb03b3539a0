// The C interface, over the public C++ one.

#include <cstdlib>
#include <cstring>
#include <nlohmann/json.hpp>

#include "clino.h"
#include "clino/clino.hpp"
#include "clino/compare.hpp"
#include "clino/terrain.hpp"

// NOLINTBEGIN(readability-identifier-naming): C's names
struct clino_options {
  clino::Settings settings;
  clino::Progress progress;
};

struct clino_terrain {
  clino::Terrain terrain;
};
// NOLINTEND(readability-identifier-naming)

namespace {

using clino::ErrorCode;

static_assert(CLINO_CHECK_FAILED == static_cast<int>(ErrorCode::check_failed) &&
              CLINO_NO_EFFECT == static_cast<int>(ErrorCode::no_effect) &&
              CLINO_BAD_TILES == static_cast<int>(ErrorCode::bad_tiles) &&
              CLINO_NO_SPACE == static_cast<int>(ErrorCode::no_space));

// It is made in advance, since there may be no memory to make it when it is needed.
const clino::Error out_of_memory("There is not enough memory.", {}, ErrorCode::out_of_memory);

thread_local std::optional<clino::Error> last_error;

// Every function that can fail goes through this, so that no exception reaches C.
template <class Action>
int guarded(Action action) noexcept try {
  last_error.reset();
  try {
    action();
  } catch (const clino::Error& error) {
    last_error = error;
  } catch (const std::bad_alloc&) {
    last_error = out_of_memory;
  } catch (const std::exception& error) {
    last_error = clino::Error(error.what());
  }
  return clino_error_code();
} catch (...) {
  last_error = out_of_memory;
  return CLINO_OUT_OF_MEMORY;
}

template <class T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr)
    throw clino::UsageError(std::string("The argument ") + name + " is NULL.", {},
                            ErrorCode::bad_value);
  return pointer;
}

clino::Options options_from(const clino_options* options) {
  return options != nullptr
             ? clino::with_settings({.progress = options->progress}, options->settings)
             : clino::Options();
}

void hand_over(const std::string& text, char** json) {
  if (json == nullptr) return;
  *json = static_cast<char*>(std::malloc(text.size() + 1));
  if (*json == nullptr) throw std::bad_alloc();
  std::memcpy(*json, text.c_str(), text.size() + 1);
}

// For a function that returns JSON: it is NULL unless `action` sets it.
template <class Action>
int with_json(char** json, Action action) {
  if (json != nullptr) *json = nullptr;
  return guarded(action);
}

void hand_over(const clino::Report& report, char** json) {
  hand_over(clino::to_json(report), json);
  if (report.check && !report.check->passed())
    throw clino::Error("The result differs from the float64 reference, so nothing was written.",
                       "check", ErrorCode::check_failed);
}

int open_terrain(const std::function<clino::Input()>& input, const clino_options* options,
                 clino_terrain** terrain) {
  return guarded([&] {
    *required(terrain, "terrain") = nullptr;
    *terrain = new clino_terrain{clino::Terrain(input(), options_from(options))};
  });
}

}  // namespace

const char* clino_version() {
  return CLINO_VERSION;
}

int clino_error_code() {
  return last_error ? static_cast<int>(last_error->code()) : CLINO_OK;
}

const char* clino_error_text() {
  return last_error ? last_error->what() : "";
}

const char* clino_error_option() {
  return last_error ? last_error->option() : "";
}

void clino_free(char* json) {
  std::free(json);
}

clino_options* clino_options_new() {
  return new (std::nothrow) clino_options;
}

void clino_options_free(clino_options* options) {
  delete options;
}

int clino_set_option(clino_options* options, const char* name, const char* value) {
  return guarded([&] {
    clino::Options trial;  // so that a wrong name or value fails here, and not in a later call
    clino::set_option(trial, required(name, "name"), required(value, "value"));
    required(options, "options")->settings.emplace_back(name, value);
  });
}

int clino_set_progress(clino_options* options, clino_progress progress, void* data) {
  return guarded([&] {
    required(options, "options")->progress = nullptr;
    if (progress != nullptr)
      options->progress = [=](double done) { return progress(done, data) != 0; };
  });
}

int clino_run(const char* product, const char* input, const char* output,
              const clino_options* options, char** json) {
  return with_json(json, [&] {
    const clino::Options all = options_from(options);
    const bool is_stats = std::string_view(required(product, "product")) == "stats";
    if (is_stats && output != nullptr)
      throw clino::UsageError("stats writes no raster, so its output must be NULL.");
    for (const auto& [name, value] : options != nullptr ? options->settings : clino::Settings())
      clino::require_effect(name, {is_stats ? "slope" : product}, all);
    try {
      hand_over(is_stats ? clino::stats(required(input, "input"), all)
                         : clino::derive_file(product, required(input, "input"),
                                              required(output, "output"), all),
                json);
    } catch (const clino::TilesError& error) {
      hand_over(clino::to_json(error.report()), json);
      throw;
    }
  });
}

int clino_compare(const char* a, const char* b, double tolerance, int* equal, char** json) {
  if (equal != nullptr) *equal = 0;
  return with_json(json, [&] {
    const clino::Comparison found = clino::compare(required(a, "a"), required(b, "b"), tolerance);
    hand_over(clino::to_json(found), json);
    if (equal != nullptr) *equal = found.equal() ? 1 : 0;
  });
}

int clino_open(const char* input, const clino_options* options, clino_terrain** terrain) {
  return open_terrain([&] { return required(input, "input"); }, options, terrain);
}

int clino_open_dataset(void* dataset, const clino_options* options, clino_terrain** terrain) {
  return open_terrain([&] { return clino::Input::dataset(required(dataset, "dataset")); }, options,
                      terrain);
}

void clino_close(clino_terrain* terrain) {
  delete terrain;
}

int64_t clino_width(const clino_terrain* terrain) {
  return terrain != nullptr ? terrain->terrain.width() : 0;
}

int64_t clino_height(const clino_terrain* terrain) {
  return terrain != nullptr ? terrain->terrain.height() : 0;
}

const char* clino_crs(const clino_terrain* terrain) {
  return terrain != nullptr ? terrain->terrain.crs().c_str() : "";
}

int clino_transform(const clino_terrain* terrain, double transform[6]) {
  return guarded([&] {
    const auto numbers = required(terrain, "terrain")->terrain.transform();
    if (!numbers) throw clino::InputError("The DEM does not say where it lies.");
    std::ranges::copy(*numbers, required(transform, "transform"));
  });
}

int clino_read(const clino_terrain* terrain, const char* product, int64_t column, int64_t row,
               int64_t width, int64_t height, float* out, int64_t capacity) {
  return guarded([&] {
    if (width > 0 && height > 0 && capacity / width < height)
      throw clino::UsageError("The buffer has room for fewer cells than the window has.", {},
                              ErrorCode::bad_value);
    required(terrain, "terrain")
        ->terrain.read(required(product, "product"), {column, row, width, height},
                       {required(out, "out")});
  });
}

int clino_stats(const clino_terrain* terrain, const clino_options* questions, char** json) {
  return with_json(json, [&] {
    const clino::Terrain& open = required(terrain, "terrain")->terrain;
    hand_over(questions != nullptr
                  ? open.stats(clino::questions_with(open.options(), questions->settings),
                               questions->progress)
                  : open.stats(),
              json);
  });
}

int clino_warnings(const clino_terrain* terrain, char** json) {
  return with_json(json, [&] {
    const nlohmann::json all = required(terrain, "terrain")->terrain.warnings();
    hand_over(all.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace),
              required(json, "json"));
  });
}

#pragma once

// RAII owners for GDAL's C handles, the capture of GDAL's errors, and small wrappers of its C API.

#include <cpl_string.h>
#include <cpl_vsi.h>
#include <gdal.h>
#include <ogr_srs_api.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/grid.hpp"
#include "core/progress.hpp"
#include "core/warnings.hpp"

namespace clino {

template <auto Close>
struct Closer {
  template <class Handle>
  void operator()(Handle handle) const {
    Close(handle);
  }
};

using Dataset = std::unique_ptr<void, Closer<GDALClose>>;
using VsiFile = std::unique_ptr<VSILFILE, Closer<VSIFCloseL>>;
using Crs = std::unique_ptr<std::remove_pointer_t<OGRSpatialReferenceH>, Closer<OSRRelease>>;
using CrsTransform = std::unique_ptr<std::remove_pointer_t<OGRCoordinateTransformationH>,
                                     Closer<OCTDestroyCoordinateTransformation>>;

// Registers all of GDAL's drivers once, unless the host program has already registered GTiff and
// MEM, and so has chosen its drivers itself.
void register_drivers();

// While it is in scope, collects the errors and warnings that GDAL reports on this thread, instead
// of letting GDAL print them. Return values are not enough: some failures show only here.
class GdalLog {
 public:
  GdalLog();
  ~GdalLog();
  GdalLog(const GdalLog&) = delete;
  GdalLog& operator=(const GdalLog&) = delete;

  // Records the root cause of a failure that GDAL may hide or misreport, such as a network error.
  // Every GdalLog on this thread then counts as failed, and uses `sentence` as its whole message.
  static void record_root_cause(const std::string& sentence);

  // Returns action(). If a root cause has been recorded, throws it as an InputError instead, in
  // place of either the result or an InputError from action().
  template <class Action>
  auto with_root_cause(Action action) const {
    try {
      auto result = action();
      if (!cause_) return result;
    } catch (const InputError&) {
      if (!cause_) throw;
    }
    throw InputError(*cause_);
  }

  // Returns GDAL's first error, or else its first warning, or else an empty string.
  [[nodiscard]] std::string reason() const;
  [[nodiscard]] bool failed() const { return failure_ || cause_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  // Throws "<what> (<GDAL's reason>)<advice>." unless the call succeeded and nothing has failed.
  template <class Exception>
  void require(bool succeeded, std::string_view what, std::string_view advice = "") const {
    if (!succeeded || failed()) throw Exception(sentence(what, advice));
  }

  // Like require<InputError>(), but ignores GDAL's errors if the call succeeded: when reading, GDAL
  // also reports errors that it recovers from, such as a bad tag that nothing needs. A recorded
  // root cause still throws.
  void require_read(bool succeeded, std::string_view what) const {
    if (!succeeded || cause_) throw InputError(sentence(what, ""));
  }
  void require_no_hidden_failure() const { require_read(true, ""); }

  // Throws if any failure has been logged. Use it after a call that returns no status, such as
  // closing a file, or after a series of calls.
  template <class Exception>
  void require_no_failure(std::string_view what) const {
    if (failed()) throw Exception(sentence(what, ""));
  }

  // Returns the message that require() would throw.
  [[nodiscard]] std::string sentence(std::string_view what, std::string_view advice) const;

  // Adds GDAL's warnings about `file` to `warnings`. If there are none, adds the error that GDAL
  // recovered from, if any.
  void pass_warnings_to(Warnings& warnings, const std::string& file) const;

 private:
  static void CPL_STDCALL receive(CPLErr level, CPLErrorNum number, const char* message);

  GdalLog* outer_;
  std::optional<std::string> cause_;
  std::optional<std::string> failure_;
  std::vector<std::string> warnings_;
};

// Sets a GDAL configuration option for this thread only, and restores it on destruction.
class ThreadSetting {
 public:
  ThreadSetting(const char* key, const char* value);
  ~ThreadSetting();
  ThreadSetting(const ThreadSetting&) = delete;
  ThreadSetting& operator=(const ThreadSetting&) = delete;

 private:
  const char* key_;
  std::optional<std::string> before_;
};

// While the result exists, GDAL looks for a local file's side files by name. Otherwise GDAL lists
// the folder at each opening, which among thousands of tiles takes longer than processing a tile.
// Returns null if the path is not local, or the user has set GDAL_DISABLE_READDIR_ON_OPEN.
std::unique_ptr<ThreadSetting> without_listing_folder(const std::string& path);

// Adapts a Progress to GDAL's progress callback. An exception must not unwind through GDAL, so
// ask() stores it and tells GDAL to stop.
class ProgressRelay {
 public:
  explicit ProgressRelay(Progress progress) : progress_(std::move(progress)) {}

  static int CPL_STDCALL ask(double done, const char* message, void* relay);

  // Throws the stored exception, if any. Call this after GDAL has returned.
  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  Progress progress_;
  std::exception_ptr error_;
};

// Opens a raster read-only. On failure returns null, with the reason in this thread's GdalLog.
Dataset open_raster(const std::string& path);

std::string driver_of(GDALDatasetH dataset);

Size raster_size(GDALDatasetH dataset);
Size block_size(GDALRasterBandH band);

// Reads `area` into `cells` as values of `type`, with rows `stride` cells apart. Returns false if
// GDAL fails.
bool read_cells(GDALRasterBandH band, const Rect& area, void* cells, GDALDataType type,
                Index stride);

// Converts a C string from GDAL, treating null as empty.
inline std::string text_of(const char* text) {
  return text != nullptr ? text : "";
}

std::vector<std::string> strings_of(CSLConstList list);

// Returns the metadata of a dataset or a band, in the default domain.
std::map<std::string, std::string> metadata_of(GDALMajorObjectH object);

// Returns the names by which GDAL opens the subdatasets of a dataset.
std::vector<std::string> subdatasets_of(GDALDatasetH dataset);

// Copies a string list that GDAL has left for the caller to free, and frees it.
std::vector<std::string> take_strings(char** list);

CPLStringList list_of(const std::vector<std::string>& strings);

// Returns `text` unchanged if it is valid UTF-8, and otherwise converts it from Latin-1.
std::string with_valid_utf8(const std::string& text);

// Returns the file extension, in lower case and without the dot.
std::string extension_of(const std::string& path);

// Whether GDAL, not the operating system, resolves the path.
inline bool is_virtual_path(const std::string& path) {
  return path.starts_with("/vsi");
}

}  // namespace clino

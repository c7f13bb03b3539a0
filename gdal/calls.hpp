#pragma once

// Owners for GDAL's C handles, and the means to hear its errors.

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

// Registers GDAL's drivers, unless the program has chosen its own.
void register_drivers();

// Collects what GDAL reports on this thread while it lives, instead of letting GDAL print it.
// Return values are not enough: some failures show only here.
class GdalLog {
 public:
  GdalLog();
  ~GdalLog();
  GdalLog(const GdalLog&) = delete;
  GdalLog& operator=(const GdalLog&) = delete;

  // For a failure that GDAL may hide or misname. Each of this thread's logs has then failed, and
  // gives this sentence in place of any other.
  static void note_for_all(const std::string& sentence);

  // Returns action(), but throws an InputError with any such sentence in place of its own.
  template <class Action>
  auto naming_the_cause(Action action) const {
    try {
      auto result = action();
      if (!cause_) return result;
    } catch (const InputError&) {
      if (!cause_) throw;
    }
    throw InputError(*cause_);
  }

  [[nodiscard]] std::string reason() const;
  [[nodiscard]] bool failed() const { return failure_ || cause_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  // Throws "<what> (<GDAL's reason>)<advice>." unless the call succeeded and nothing has failed.
  template <class Exception>
  void require(bool succeeded, std::string_view what, std::string_view advice = "") const {
    if (!succeeded || failed()) throw Exception(sentence(what, advice));
  }

  // For reading, where the call's own result decides. GDAL also reports failures that it gets over,
  // such as a bad tag that nothing needs.
  void require_read(bool succeeded, std::string_view what) const {
    if (!succeeded || cause_) throw InputError(sentence(what, ""));
  }
  void require_no_hidden_failure() const { require_read(true, ""); }

  // For calls that return nothing, such as closing a file, and for a whole run of calls.
  template <class Exception>
  void require_no_failure(std::string_view what) const {
    if (failed()) throw Exception(sentence(what, ""));
  }

  [[nodiscard]] std::string sentence(std::string_view what, std::string_view advice) const;

  // With any failure that GDAL got over.
  void pass_warnings_to(Warnings& warnings, const std::string& file) const;

 private:
  static void CPL_STDCALL receive(CPLErr level, CPLErrorNum number, const char* message);

  GdalLog* outer_;
  std::optional<std::string> cause_;
  std::optional<std::string> failure_;
  std::vector<std::string> warnings_;
};

// A GDAL setting for this thread only, while it lives.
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

// While it lives, GDAL looks for a local file's side files by name. Otherwise it would list the
// folder at each opening, which among thousands of tiles takes longer than a tile does.
std::unique_ptr<ThreadSetting> without_listing_folder(const std::string& path);

// Lets GDAL ask a Progress, and carries an exception from that round GDAL's frames.
class ProgressRelay {
 public:
  explicit ProgressRelay(Progress progress) : progress_(std::move(progress)) {}

  static int CPL_STDCALL ask(double done, const char* message, void* relay);

  // Once GDAL has returned.
  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  Progress progress_;
  std::exception_ptr error_;
};

// Null, with the reason in the thread's GdalLog, if GDAL cannot.
Dataset open_raster(const std::string& path);

std::string driver_of(GDALDatasetH dataset);

Size raster_size(GDALDatasetH dataset);
Size block_size(GDALRasterBandH band);

// Reads into `cells`, which are of `type` and in rows of `stride`. False if GDAL fails.
bool read_cells(GDALRasterBandH band, const Rect& area, void* cells, GDALDataType type,
                Index stride);

// GDAL's null is an empty string.
inline std::string text_of(const char* text) {
  return text != nullptr ? text : "";
}

std::vector<std::string> strings_of(CSLConstList list);

// Of a dataset or a band, in the default domain.
std::map<std::string, std::string> metadata_of(GDALMajorObjectH object);

// For a list that is the caller's to free.
std::vector<std::string> take_strings(char** list);

CPLStringList list_of(const std::vector<std::string>& strings);

// Unless it is valid UTF-8, it is taken to be Latin-1.
std::string with_valid_utf8(const std::string& text);

// In lower case and without the dot.
std::string extension_of(const std::string& path);

// Whether GDAL, not the operating system, resolves the path.
inline bool is_virtual_path(const std::string& path) {
  return path.starts_with("/vsi");
}

}  // namespace clino

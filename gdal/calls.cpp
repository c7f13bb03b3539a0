#include "gdal/calls.hpp"

#include <cpl_conv.h>

#include <mutex>
#include <utility>

#include "core/platform/libraries.hpp"
#include "core/platform/path.hpp"
#include "core/text.hpp"
#include "gdal/quirks/quiet_hdf5.hpp"
#include "gdal/quirks/quirks.hpp"
#include "gdal/session.hpp"

namespace clino {
namespace {

thread_local GdalLog* innermost_log = nullptr;

std::string as_clause(const char* message) {
  std::string clause(trimmed(text_of(message)));
  std::replace(clause.begin(), clause.end(), '\n', ' ');
  while (clause.ends_with('.')) clause.pop_back();
  return clause;
}

}  // namespace

void register_drivers() {
  static std::once_flag once;
  std::call_once(once, [] {
#ifdef CLINO_SELF_CONTAINED
    // The carried GDAL is private to clino, so a process-wide setting is safe. That build embeds
    // only some of its data files, and must be told where the rest are.
    CPLSetConfigOption("GDAL_DATA", (binary_folder() / "gdal-data").c_str());
#endif
    const GdalLog suppressed;  // a plugin that will not load matters only if a file needs it
    if (GDALGetDriverByName("GTiff") == nullptr || GDALGetDriverByName("MEM") == nullptr) {
      GDALAllRegister();
    }
  });
}

GdalLog::GdalLog() : outer_(std::exchange(innermost_log, this)) {
  quiet_hdf5_on_this_thread();
  CPLPushErrorHandlerEx(receive, this);
  CPLSetCurrentErrorHandlerCatchDebug(FALSE);
}

GdalLog::~GdalLog() {
  CPLPopErrorHandler();
  innermost_log = outer_;
}

void GdalLog::record_root_cause(const std::string& sentence) {
  for (GdalLog* log = innermost_log; log != nullptr; log = log->outer_) {
    if (!log->cause_) log->cause_ = sentence;
  }
}

std::string GdalLog::reason() const {
  return failure_.value_or(warnings_.empty() ? "" : warnings_.front());
}

void CPL_STDCALL GdalLog::receive(CPLErr level, CPLErrorNum /*number*/, const char* message) {
  auto& log = *static_cast<GdalLog*>(CPLGetErrorHandlerUserData());
  constexpr std::size_t enough = 20;
  if (is_harmless_message(text_of(message))) return;
  if (level == CE_Warning && log.warnings_.size() < enough) {
    log.warnings_.push_back(as_clause(message));
  } else if (level >= CE_Failure && !log.failure_) {
    log.failure_ = as_clause(message);  // the first is the cause; the rest follow from it
  }
}

std::string GdalLog::sentence(std::string_view what, std::string_view advice) const {
  const std::string why = reason();
  return cause_.value_or(fmt::format("{}{}{}.", what, why.empty() ? "" : " (" + why + ")", advice));
}

void GdalLog::pass_warnings_to(Warnings& warnings, const std::string& file) const {
  for (const std::string& clause : warnings_) {
    warnings.add(fmt::format("GDAL says of {}: {}.", file, clause));
  }
  if (failure_ && warnings_.empty())
    warnings.add(fmt::format("GDAL says of {}: {}.", file, *failure_));
}

std::vector<std::string> subdatasets_of(GDALDatasetH dataset) {
  std::vector<std::string> names;
  for (const std::string& item : strings_of(GDALGetMetadata(dataset, "SUBDATASETS"))) {
    const std::size_t equals = item.find('=');
    if (item.substr(0, equals).ends_with("_NAME")) names.push_back(item.substr(equals + 1));
  }
  return names;
}

ThreadSetting::ThreadSetting(const char* key, const char* value) : key_(key) {
  if (const char* before = CPLGetThreadLocalConfigOption(key, nullptr)) before_ = before;
  CPLSetThreadLocalConfigOption(key, value);
}

ThreadSetting::~ThreadSetting() {
  CPLSetThreadLocalConfigOption(key_, before_ ? before_->c_str() : nullptr);
}

std::unique_ptr<ThreadSetting> without_listing_folder(const std::string& path) {
  constexpr const char* key = "GDAL_DISABLE_READDIR_ON_OPEN";
  if (is_virtual_path(path) || is_remote(path) || CPLGetConfigOption(key, nullptr) != nullptr)
    return nullptr;
  return std::make_unique<ThreadSetting>(key, "TRUE");
}

int CPL_STDCALL ProgressRelay::ask(double done, const char* /*message*/, void* relay) {
  auto& self = *static_cast<ProgressRelay*>(relay);
  try {
    report(self.progress_, done);
  } catch (...) {
    self.error_ = std::current_exception();
  }
  return self.error_ ? FALSE : TRUE;
}

Dataset open_raster(const std::string& path) {
  const auto open_with = [&](const std::vector<std::string>& options) {
    return Dataset(GDALOpenEx(name_for_gdal(path).c_str(),
                              GDAL_OF_RASTER | GDAL_OF_READONLY | GDAL_OF_VERBOSE_ERROR, nullptr,
                              options.empty() ? nullptr : list_of(options).List(), nullptr));
  };
  Dataset dataset = open_with({});
  return dataset && may_misapply_valid_range(dataset.get()) ? open_with({"HONOUR_VALID_RANGE=NO"})
                                                            : std::move(dataset);
}

std::string driver_of(GDALDatasetH dataset) {
  GDALDriverH driver = GDALGetDatasetDriver(dataset);
  return driver != nullptr ? GDALGetDriverShortName(driver) : "";
}

Size raster_size(GDALDatasetH dataset) {
  return {GDALGetRasterXSize(dataset), GDALGetRasterYSize(dataset)};
}

Size block_size(GDALRasterBandH band) {
  int width = 0;
  int height = 0;
  GDALGetBlockSize(band, &width, &height);
  return {std::max(width, 1), std::max(height, 1)};
}

bool read_cells(GDALRasterBandH band, const Rect& area, void* cells, GDALDataType type,
                Index stride) {
  const auto width = static_cast<int>(area.width);
  const auto height = static_cast<int>(area.height);
  const Index bytes = GDALGetDataTypeSizeBytes(type);
  return GDALRasterIOEx(band, GF_Read, static_cast<int>(area.x), static_cast<int>(area.y), width,
                        height, cells, width, height, type, bytes, stride * bytes,
                        nullptr) == CE_None;
}

std::vector<std::string> strings_of(CSLConstList list) {
  return {list, list + CSLCount(list)};
}

std::map<std::string, std::string> metadata_of(GDALMajorObjectH object) {
  std::map<std::string, std::string> items;
  for (const std::string& item : strings_of(GDALGetMetadata(object, nullptr))) {
    const std::size_t equals = item.find('=');
    items[item.substr(0, equals)] = item.substr(equals + 1);
  }
  return items;
}

std::vector<std::string> take_strings(char** list) {
  const CPLStringList owner(list, TRUE);
  return strings_of(list);
}

CPLStringList list_of(const std::vector<std::string>& strings) {
  CPLStringList list;
  for (const std::string& text : strings) list.AddString(text.c_str());
  return list;
}

std::string with_valid_utf8(const std::string& text) {
  if (CPLIsUTF8(text.c_str(), -1) != 0) return text;
  return std::unique_ptr<char, Closer<VSIFree>>(
             CPLRecode(text.c_str(), CPL_ENC_ISO8859_1, CPL_ENC_UTF8))
      .get();
}

std::string extension_of(const std::string& path) {
  const std::string extension = Path(path).extension();
  return lowercase(extension.empty() ? extension : extension.substr(1));
}

}  // namespace clino

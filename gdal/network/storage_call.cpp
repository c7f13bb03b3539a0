#include "gdal/network/storage_call.hpp"

#include <cpl_minixml.h>
#include <cpl_vsi_error.h>

#include <charconv>
#include <condition_variable>
#include <utility>

#include "core/text.hpp"

namespace clino {
namespace {

constexpr int most_redirections = 10;

// The AWS profile whose assumed role GDAL may have cached. A request that needs a different profile
// waits until this one has no users.
struct ProfileInUse {
  std::mutex mutex;
  std::condition_variable unused;
  std::string settings;
  int users = 0;
};

ProfileInUse& profile_in_use() {
  static auto* const profile = new ProfileInUse;  // never freed: may be in use during exit
  return *profile;
}

// Registers the request as a user of its AWS profile, first waiting for users of any other profile.
// Returns false, and does nothing, if the request is not for S3, has explicit keys or is unsigned.
bool take_profile(const std::string& name) {
  const auto setting = [&](const char* key) -> std::string {
    return VSIGetPathSpecificOption(name.c_str(), key, "");
  };
  const std::string is_unsigned = setting("AWS_NO_SIGN_REQUEST");
  if (!name.starts_with("/vsis3/") || !setting("AWS_SECRET_ACCESS_KEY").empty() ||
      (!is_unsigned.empty() && CPLTestBool(is_unsigned.c_str())))
    return false;
  std::string settings;
  for (const char* key : {"AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_CONFIG_FILE", "AWS_ROLE_ARN",
                          "CPL_AWS_CREDENTIALS_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE"}) {
    if (!setting(key).empty()) settings += fmt::format("{}={}\n", key, setting(key));
  }
  ProfileInUse& profile = profile_in_use();
  std::unique_lock lock(profile.mutex);
  profile.unused.wait(lock, [&] { return profile.users == 0 || profile.settings == settings; });
  if (std::exchange(profile.settings, settings) != settings) VSICurlClearCache();
  ++profile.users;
  return true;
}

// Breaks GDAL's endless loop of redirections, which only a failed request ends. curl refuses to
// send over 1 MB of headers. If GDAL sends the user's headers instead, the tiny timeout fails it.
void make_next_request_fail() {
  CPLSetThreadLocalConfigOption("GDAL_HTTP_HEADERS", ("X: " + std::string(1 << 20, 'x')).c_str());
  CPLSetThreadLocalConfigOption("GDAL_HTTP_TIMEOUT", "0.001");
}

// Whether an S3 error code is transient. Google's and Azure's storage share most of these codes.
bool is_transient(std::string_view code) {
  return is_one_of(
      code, {"InternalError", "ServiceUnavailable", "SlowDown", "RequestTimeout",
             "OperationAborted", "IncompleteBody", "BadDigest", "ServerBusy", "OperationTimedOut"});
}

}  // namespace

void forget_aws_profile() {
  ProfileInUse& profile = profile_in_use();
  const std::scoped_lock lock(profile.mutex);
  if (profile.users > 0 || profile.settings.empty()) return;
  profile.settings.clear();
  VSICurlClearCache();
}

// The thread's settings are replaced as a whole list, because setting CPL_DEBUG individually also
// changes a process-wide flag.
StorageCall::Listener::Listener(StorageCall& call)
    : user_wants_debug(CPLTestBool(CPLGetConfigOption("CPL_DEBUG", "NO"))),
      settings_before_(CPLGetThreadLocalConfigOptions(), TRUE) {
  CPLStringList settings(settings_before_);
  if (!is_one_of(uppercase(CPLGetConfigOption("CPL_DEBUG", "NO")), {"ON", ""}))
    settings.SetNameValue("CPL_DEBUG", "S3 AWS GS AZURE");
  // Include objects in Glacier storage in listings, so that such a tile is reported as unreadable.
  if (CPLGetConfigOption("CPL_VSIL_CURL_IGNORE_GLACIER_STORAGE", nullptr) == nullptr)
    settings.SetNameValue("CPL_VSIL_CURL_IGNORE_GLACIER_STORAGE", "NO");
  // The user's limits on names are meant for the search for side files, which has already applied
  // them. So this name is always allowed.
  settings.SetNameValue("CPL_VSIL_CURL_ALLOWED_FILENAME", call.name());
  settings.SetNameValue("VSI_CACHE", "NO");
  CPLSetThreadLocalConfigOptions(settings.List());
  CPLPushErrorHandlerEx(receive, &call);
}

StorageCall::Listener::~Listener() {
  CPLPopErrorHandler();
  CPLSetThreadLocalConfigOptions(settings_before_.List());
}

StorageCall::StorageCall(const Address& address)
    : name_(address.for_gdal()), holds_profile_(take_profile(name_)), listener_(*this) {
  VSIErrorReset();
}

StorageCall::~StorageCall() {
  if (!holds_profile_) return;
  ProfileInUse& profile = profile_in_use();
  const std::scoped_lock lock(profile.mutex);
  if (--profile.users == 0) profile.unused.notify_all();
}

void CPL_STDCALL StorageCall::receive(CPLErr level, CPLErrorNum number, const char* message) {
  auto& call = *static_cast<StorageCall*>(CPLGetErrorHandlerUserData());
  if (call.listener_.user_wants_debug) CPLDefaultErrorHandler(level, number, message);
  std::string_view text = message;
  if (const std::size_t stamp = text.find("] "); text.starts_with('[') && stamp != text.npos)
    text.remove_prefix(stamp + 2);  // skip the timestamp that CPL_TIMESTAMP adds
  if (const std::size_t colon = text.find(": "); colon != std::string_view::npos)
    call.hear(text.substr(0, colon), text.substr(colon + 2));
}

void StorageCall::hear(std::string_view category, std::string_view text) {
  if (!is_one_of(category, {"S3", "AWS", "GS", "AZURE"})) return;
  constexpr std::string_view before_status = "response_code=";
  if (text.starts_with("Switching to") || text.starts_with("Request Timeout")) {
    if (++redirections_ > most_redirections) make_next_request_fail();
  } else if (const std::size_t at = text.find(before_status); at != std::string_view::npos) {
    std::from_chars(text.data() + at + before_status.size(), text.data() + text.size(), status_);
  } else if (category != "AWS" && !text.starts_with("Using ") && !text.starts_with("Download") &&
             !text.starts_with("GetFile") && !text.starts_with("Effective URL")) {
    body_ = text.empty() ? "(null)" : text;
  }
}

Reply StorageCall::reply() const {
  if (redirections_ > most_redirections)
    return {Reply::Kind::denied, "it asks for the request again and again"};
  const VSIErrorNum number = VSIGetLastErrorNo();
  const std::string message(trimmed(text_of(VSIGetLastErrorMsg())));
  if (number == VSIE_AWSBucketNotFound || number == VSIE_AWSInvalidCredentials)
    return {Reply::Kind::denied, message};

  // An error's body may echo the request's credentials, so only its code and message are shown.
  const GdalLog suppressed;
  const CPLXMLTreeCloser error(body_.starts_with('<') ? CPLParseXMLString(body_.c_str()) : nullptr);
  const std::string code = CPLGetXMLValue(error.get(), "=Error.Code", "");
  const bool is_sentence =
      number >= VSIE_AWSError && !contains(message, "AWS ") && !contains(message, "<");
  std::string detail = is_sentence ? message : code;
  while (detail.ends_with('.')) detail.pop_back();
  if (is_transient(code) || contains(detail, "timeout period"))
    return {Reply::Kind::failed, detail};
  if (status_ >= 300) return refusal_or_failure(status_, detail);
  if (!code.empty()) return {Reply::Kind::denied, detail};
  return refusal_or_failure(0, body_.empty() ? "" : "no answer, or one that gives no cause");
}

}  // namespace clino

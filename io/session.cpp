#include "io/session.hpp"

#include "gdal/calls.hpp"
#include "gdal/session.hpp"

namespace clino {

JobSession::JobSession(const Options& options)
    : session_(std::make_unique<Session>(options.execution.config, options.progress)) {}

JobSession::~JobSession() = default;

void JobSession::run(const std::function<void()>& job) {
  session_->run(job);
}

Report JobSession::report_of(const std::function<Report()>& job) {
  Report report;
  run([&] { report = job(); });
  session_->clean(report);
  return report;
}

void JobSession::take_secrets_from(std::vector<std::string>& texts) const {
  session_->clean(texts);
}

void JobSession::forget_failures() {
  session_->files().forget_failures();
}

std::string linked_gdal_version() {
  return text_of(GDALVersionInfo("RELEASE_NAME"));
}

std::string hide_secrets_of(const std::vector<std::string>& words, std::string text) {
  const auto hide = [&](std::string_view secret) {
    for (std::size_t at = 0;
         secret.size() > 1 && (at = text.find(secret, at)) != std::string::npos;)
      text.erase(at, secret.size());
  };
  for (std::size_t k = 0; k < words.size(); ++k) {
    const std::string& word = words[k];
    constexpr std::string_view joined_flag = "--config=";
    constexpr std::size_t shortest_secret = 6;  // a value such as "YES" is no secret
    const bool is_joined = word.starts_with(joined_flag);
    if (is_joined || (k > 0 && words[k - 1] == "--config")) {
      const std::size_t equals = word.find('=', is_joined ? joined_flag.size() : 0);
      if (equals != std::string::npos && word.size() - equals > shortest_secret)
        hide(word.substr(equals));
    }
    std::ranges::for_each(secrets_in(word), hide);
    if (const std::size_t fragment = word.find('#', word.find("://"));
        fragment != std::string::npos)
      hide(word.substr(fragment));
  }
  return text;
}

std::string remote_fingerprint(const std::string& path) {
  Session* session = Session::of_this_thread();
  return session != nullptr ? session->files().fingerprint_of(address_of(path).value()) : "";
}

void take_secrets_from(Report& report) {
  if (const Session* session = Session::of_this_thread()) session->clean(report);
}

}  // namespace clino

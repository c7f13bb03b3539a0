#include "io/session.hpp"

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

std::string remote_fingerprint(const std::string& path) {
  Session* session = Session::of_this_thread();
  return session != nullptr ? session->files().fingerprint_of(address_of(path).value()) : "";
}

void take_secrets_from(Report& report) {
  if (const Session* session = Session::of_this_thread()) session->clean(report);
}

}  // namespace clino

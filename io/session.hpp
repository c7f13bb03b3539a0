#pragma once

#include <functional>
#include <memory>

#include "clino/options.hpp"
#include "clino/report.hpp"
#include "gdal/network/address.hpp"

namespace clino {

class Session;

// A job's settings for GDAL, and its use of the network. See gdal/session.hpp.
class JobSession {
 public:
  explicit JobSession(const Options& options);
  ~JobSession();
  JobSession(const JobSession&) = delete;
  JobSession& operator=(const JobSession&) = delete;

  // Calls job() with this session active. Secrets are removed from any Error that it throws.
  void run(const std::function<void()>& job);

  // Like run(), and also removes secrets from the report that job() returns.
  Report report_of(const std::function<Report()>& job);

  void take_secrets_from(std::vector<std::string>& texts) const;

  // A job ends at its first failed request. A session that outlives one calls this to try again.
  void forget_failures();

 private:
  std::unique_ptr<Session> session_;
};

// Removes from `text` the secrets found in the command-line `words`. This implements the public
// without_secrets_of().
std::string hide_secrets_of(const std::vector<std::string>& words, std::string text);

// A fingerprint that changes whenever the remote file does. Empty outside a session.
std::string remote_fingerprint(const std::string& path);

// Removes from `report` the secrets known to this thread's session, if it has one.
void take_secrets_from(Report& report);

std::string linked_gdal_version();

}  // namespace clino

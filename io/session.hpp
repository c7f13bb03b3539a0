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

  // Calls job() within it. No Error that comes out holds a secret.
  void run(const std::function<void()>& job);

  // The same, and nor does the report.
  Report report_of(const std::function<Report()>& job);

  void take_secrets_from(std::vector<std::string>& texts) const;

 private:
  std::unique_ptr<Session> session_;
};

// See without_secrets_of().
std::string hide_secrets_of(const std::vector<std::string>& words, std::string text);

// Text that changes whenever that remote file does.
std::string remote_fingerprint(const std::string& path);

// Those of this thread's job.
void take_secrets_from(Report& report);

}  // namespace clino

#pragma once

#include "gdal/network/reply.hpp"
#include "gdal/network/requests.hpp"

namespace clino {

// The scope of one operation on object storage. Such operations go through GDAL's /vsis3/, /vsigs/
// or /vsiaz/, since only GDAL can sign them. This class works around these faults of those file
// systems in GDAL 3.6 to 3.13:
//
// - They give a server's status, and the failure of a listing's page, only as debugging messages.
// - They follow a bucket's redirections without end.
// - They keep an assumed AWS role for the whole process, whatever profile a later job names.
class StorageCall {
 public:
  explicit StorageCall(const Address& address);
  ~StorageCall();
  StorageCall(const StorageCall&) = delete;
  StorageCall& operator=(const StorageCall&) = delete;

  [[nodiscard]] const char* name() const { return name_.c_str(); }

  // The last HTTP status that GDAL reported, or 0 if it reported none.
  [[nodiscard]] int status() const { return status_; }

  // Whether a request has failed, even if GDAL went on as if none had.
  [[nodiscard]] bool failed() const { return !body_.empty() || log_.failed(); }

  // Classifies the failure. Call this only if the operation did not succeed.
  [[nodiscard]] Reply reply() const;

 private:
  // Turns on GDAL's debugging messages for this thread, and sends them to receive().
  class Listener {
   public:
    explicit Listener(StorageCall& call);
    ~Listener();
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;

    bool user_wants_debug;

   private:
    CPLStringList settings_before_;
  };

  static void CPL_STDCALL receive(CPLErr level, CPLErrorNum number, const char* message);
  void hear(std::string_view category, std::string_view text);

  std::string name_;
  int status_ = 0;
  std::string body_;  // the body of the last error response
  int redirections_ = 0;
  bool holds_profile_ = false;
  Listener listener_;  // must precede log_, which passes debugging messages down to it
  GdalLog log_;
};

// Makes GDAL forget a role that was assumed for a job's profile, unless another job is using it.
void forget_aws_profile();

}  // namespace clino

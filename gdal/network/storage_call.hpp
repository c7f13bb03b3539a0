#pragma once

#include "gdal/network/reply.hpp"
#include "gdal/network/requests.hpp"

namespace clino {

// One operation on object storage, which goes through GDAL's /vsis3/, /vsigs/ or /vsiaz/, since
// only GDAL can sign it. While it lives, it makes up for what those do wrong from 3.6 to 3.13:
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

  // HTTP's, of the last request whose status GDAL gave; otherwise 0.
  [[nodiscard]] int status() const { return status_; }

  // Whether a request has failed, even if GDAL went on as if none had.
  [[nodiscard]] bool failed() const { return !body_.empty() || log_.failed(); }

  // For an operation that did not succeed.
  [[nodiscard]] Reply reply() const;

 private:
  class Listener {
   public:
    explicit Listener(StorageCall& call);
    ~Listener();
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;

    bool user_listens;

   private:
    CPLStringList settings_before_;
  };

  static void CPL_STDCALL receive(CPLErr level, CPLErrorNum number, const char* message);
  void hear(std::string_view category, std::string_view text);

  std::string name_;
  int status_ = 0;
  std::string body_;  // of the last error
  int redirections_ = 0;
  bool holds_profile_ = false;
  Listener listener_;  // before the log, which passes debugging messages down to it
  GdalLog log_;
};

// Makes GDAL forget a role that was assumed for a job's profile, unless another job is using it.
void forget_aws_profile();

}  // namespace clino

#pragma once

// The outcome of a request, independent of the protocol.

#include <string>

#include "gdal/network/address.hpp"

namespace clino {

struct Reply {
  enum class Kind {
    here,     // the request succeeded
    absent,   // there is no such file, which only HTTP 404 and 410 say
    denied,   // the server will not serve or tell, so the file may exist
    failed,   // the network or the server failed, so another try may succeed
    stopped,  // the job was stopped before the answer came
  };
  Kind kind = Kind::here;
  std::string reason;
  double retry_after = 0;  // the seconds that the server asks a client to wait
  bool changed = false;    // with `absent`: the file has changed since the job opened it

  [[nodiscard]] bool here() const { return kind == Kind::here; }
  [[nodiscard]] bool absent() const { return kind == Kind::absent; }
  [[nodiscard]] bool denied() const { return kind == Kind::denied; }
  // Whether the server gave a definite answer, so that a retry is pointless.
  [[nodiscard]] bool is_final() const { return here() || absent() || denied(); }
};

// Classifies an unsuccessful request as absent, denied or failed. `status` is the HTTP status, or 0
// if none was received. `detail` may be empty.
Reply refusal_or_failure(int status, const std::string& detail);

inline Reply another_version() {
  return {.kind = Reply::Kind::absent, .reason = "it has changed", .changed = true};
}

// Returns the error message for a request that will not be retried. `action` is a verb, such as
// "write".
std::string network_failure(const Address& address, const Reply& reply,
                            std::string_view action = "fetch");

}  // namespace clino

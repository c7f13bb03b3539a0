#include "gdal/network/reply.hpp"

#include "core/text.hpp"

namespace clino {

Reply refusal_or_failure(int status, const std::string& detail) {
  if (status < 300) {
    return {Reply::Kind::failed,
            detail.empty() ? "the connection was dropped, or stalled" : detail};
  }
  const Reply::Kind kind = status == 404 || status == 410                    ? Reply::Kind::absent
                           : status == 408 || status == 429 || status >= 500 ? Reply::Kind::failed
                                                                             : Reply::Kind::denied;
  return {kind, fmt::format("HTTP {}{}{}", status, detail.empty() ? "" : ", ", detail)};
}

std::string network_failure(const Address& address, const Reply& reply, std::string_view action) {
  const std::string name = address.root_as_given + address.key;
  if (reply.changed)
    return fmt::format("{} changed while it was being read; run again once it is complete.", name);
  return fmt::format("Cannot {} {}: the {} ({}){}.", action, name,
                     reply.absent()   ? "server has no such file"
                     : reply.denied() ? "server refuses"
                                      : "network or the server failed",
                     reply.reason,
                     reply.is_final() ? "; check the address and the keys"
                                      : "; run again, or raise --config GDAL_HTTP_MAX_RETRY");
}

}  // namespace clino

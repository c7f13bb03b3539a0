#pragma once

#include <set>

#include "clino/report.hpp"
#include "core/parallel.hpp"
#include "gdal/network/mounts.hpp"

namespace clino {

inline constexpr std::string_view memory_folder_prefix = "/vsimem/clino-given-";

// One job's GDAL state, apart from its datasets: configuration options, which apply only on the
// job's threads, and network access.
class Session final : public ThreadContext {
 public:
  // `config` is KEY=VALUE pairs.
  Session(const std::vector<std::string>& config, const Progress& progress);
  ~Session() override;

  // Returns the session that this thread is working for, or null outside run().
  static Session* of_this_thread() { return dynamic_cast<Session*>(current); }

  // Calls job() with this session active. Secrets are removed from any Error that it throws.
  void run(const std::function<void()>& job);

  // Removes passwords, URL queries and the values of secret settings from text that the user will
  // see. Also turns mounted names back into the user's spelling.
  void clean(std::string& text) const;
  void clean(std::vector<std::string>& texts) const;
  void clean(Report& report) const;

  [[nodiscard]] std::shared_ptr<void> enter() override;

  Requests& requests() { return requests_; }
  RemoteFiles& files() { return files_; }

  // Returns `path` with any remote address replaced by its mounted name (see mounts.hpp). Remembers
  // the path's secrets for clean().
  std::string mounted(const std::string& path);

  // Returns the name by which to open a VRT. If the VRT has remote sources, that is an in-memory
  // copy in which they have mounted names; otherwise it is `name`.
  std::string vrt_to_open(const std::string& name);

 private:
  GdalSettings settings_;
  Requests requests_;
  RemoteFiles files_{requests_};
  Mounts mounts_{files_};

  mutable std::mutex secrets_mutex_;
  std::set<std::string> secrets_;  // the queries and passwords of the names that the job has used

  std::mutex mutex_;
  std::map<std::string, std::string> vrts_;  // from a VRT's name to what vrt_to_open() returns
};

// Returns the name to give GDAL for a user's path. The path is unchanged unless it is remote,
// contains a remote name, or is a VRT with remote sources.
std::string name_for_gdal(const std::string& path);

// Starts fetching byte ranges that are about to be read. Does nothing unless `gdal_name` is the
// mounted name of a remote file.
void prefetch_ranges(const std::string& gdal_name, std::vector<ByteRange> ranges);

}  // namespace clino

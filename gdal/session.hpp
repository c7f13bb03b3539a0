#pragma once

#include <set>

#include "clino/report.hpp"
#include "core/parallel.hpp"
#include "gdal/network/mounts.hpp"

namespace clino {

// All that one job has of GDAL beyond its files: its settings, which hold on its own threads alone,
// and its use of the network.
class Session final : public ThreadContext {
 public:
  // `config` is KEY=VALUE pairs.
  Session(const std::vector<std::string>& config, const Progress& progress);
  ~Session() override;

  // Null outside run().
  static Session* of_this_thread() { return dynamic_cast<Session*>(current); }

  // Calls job() within it. No Error that comes out holds a secret.
  void run(const std::function<void()>& job);

  // Takes the secrets out of these.
  void clean(std::string& text) const;
  void clean(std::vector<std::string>& texts) const;
  void clean(Report& report) const;

  [[nodiscard]] std::shared_ptr<void> enter() override;

  Requests& requests() { return requests_; }
  RemoteFiles& files() { return files_; }

  // See name_for_gdal().
  std::string mounted(const std::string& path);

  // A VRT that names remote sources is opened as a copy, in which they are mounted.
  std::string vrt_to_open(const std::string& name);

 private:
  GdalSettings settings_;
  Requests requests_;
  RemoteFiles files_{requests_};
  Mounts mounts_{files_};

  mutable std::mutex secrets_mutex_;
  std::set<std::string> secrets_;  // the queries and passwords of the names that the job has used

  std::mutex mutex_;
  std::map<std::string, std::string> vrts_;  // to copies in memory, or to themselves
};

// What to give GDAL for a path of the user's: the same, unless some of it is remote.
std::string name_for_gdal(const std::string& path);

// Starts to fetch ranges that are about to be read, if GDAL's name is for a remote file.
void prefetch_ranges(const std::string& gdal_name, std::vector<ByteRange> ranges);

}  // namespace clino

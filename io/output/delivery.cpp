#include "io/output/delivery.hpp"

#include <unistd.h>

#include <fstream>

#include "core/text.hpp"
#include "gdal/session.hpp"
#include "io/output/posix_file.hpp"

namespace clino {
namespace {

namespace fs = std::filesystem;

constexpr std::array stale_suffixes{".aux.xml", ".ovr", ".msk"};

// Returns whether all of it was written. An upload is completed by closing it, so one that is cut
// short is left open: then no object appears.
bool copy_to(const fs::path& from, const std::string& to, const std::function<bool()>& abandoned) {
  std::ifstream file(from, std::ios::binary);
  // Azure's usual blobs grow in plain sight.
  VsiFile upload(
      file ? VSIFOpenEx2L(to.c_str(), "wb", TRUE,
                          to.starts_with("/vsiaz/") ? list_of({"BLOB_TYPE=BLOCK"}).List() : nullptr)
           : nullptr);
  if (!upload) return false;
  for (std::vector<char> bytes(1 << 20); !file.eof();) {
    const auto count =
        static_cast<std::size_t>(file.read(bytes.data(), std::ssize(bytes)).gcount());
    if (file.bad() || abandoned()) return upload.release(), false;
    if (VSIFWriteL(bytes.data(), 1, count, upload.get()) != count) return false;  // GDAL aborts it
  }
  return VSIFCloseL(upload.release()) == 0;
}

Session& session_for(const std::string& output) {
  Session* session = Session::of_this_thread();
  if (session == nullptr) throw OutputError(fmt::format("Cannot write {} from here.", output));
  return *session;
}

void require_done(const Address& address, const Reply& reply) {
  if (!reply.done()) throw OutputError(network_failure(address, reply, true));
}

void upload(const fs::path& from, const std::string& output) {
  const Address address = address_of(output).value();
  Session& session = session_for(output);
  Requests& requests = session.requests();
  requests.set_fraction_done(1);
  session.files().forget(address);
  require_done(
      address, requests.run([from, name = address.for_gdal(), retries = requests.retry_settings(),
                             abandoned = requests.abandoned()](const GdalLog& log) {
        // A large file's parts are worth repeating one by one.
        std::error_code ignored;
        const ThreadSettings by_part(fs::file_size(from, ignored) > (100 << 20) ? retries
                                                                                : GdalSettings());
        return copy_to(from, name, abandoned) && !log.failed();
      }));
}

void remove_object(const std::string& output) {
  const Address address = address_of(output).value();
  Session& session = session_for(output);
  session.files().forget(address);
  require_done(address, session.requests().run([name = address.for_gdal()](const GdalLog&) {
    return VSIUnlink(name.c_str()) == 0;
  }));
}

}  // namespace

bool is_delivered(const std::string& output) {
  return output == standard_output || is_remote(output);
}

bool output_exists(const std::string& output) {
  const std::optional<Address> address = address_of(output);
  if (std::error_code ignored; !address) return fs::exists(output, ignored);
  const Reply reply = session_for(output).files().status_now(*address).reply;
  if (!reply.is_final()) require_done(*address, reply);
  return reply.done();
}

Delivery::Delivery(std::string output, bool overwrite, const InputFiles& inputs)
    : output_(std::move(output)), overwrite_(overwrite), inputs_(inputs) {
  if (const std::optional<Address> address = address_of(output_)) {
    if (address->is_web() || address->key.size() < 2 || address->key.ends_with('/')) {
      throw OutputError(fmt::format(
          "Cannot write {}; name a file on a disk, or an object under s3://, gs:// or az://.",
          output_));
    }
    if (address->root.starts_with("/vsiaz/") && GDAL_VERSION_NUM < GDAL_COMPUTE_VERSION(3, 10, 0))
      throw OutputError(
          fmt::format("Cannot write {} whole or not at all with a GDAL before 3.10.", output_));
    refuse_if_taken(output_);
    for (const char* suffix : stale_suffixes) inputs_.refuse_to_destroy(output_ + suffix, output_);
  }
  std::error_code error;
  std::string pattern = fs::temp_directory_path(error) / "clino-XXXXXX";
  if (error || mkdtemp(pattern.data()) == nullptr)
    fail_to_write(fmt::format("the temporary folder (TMPDIR) for {}", output_),
                  error ? error.value() : errno);
  folder_ = pattern;
}

Delivery::~Delivery() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

fs::path Delivery::stand_in() const {
  return folder_ / (output_ == standard_output ? "stdout" : fs::path(output_).filename());
}

void Delivery::refuse_if_taken(const std::string& path) const {
  inputs_.refuse_to_destroy(path, output_);
  if (!overwrite_ && output_exists(path))
    throw OutputError(fmt::format("{} already exists; --overwrite replaces it.", path));
}

void Delivery::prepare(const fs::path& ready) const {
  std::error_code error;
  for (fs::directory_iterator entry(ready, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!entry->is_regular_file(error))
      throw OutputError(fmt::format(
          "{} would be a folder, which cannot appear whole or not at all there.", output_));
    if (output_ != standard_output && !name.ends_with(".aux.xml"))
      refuse_if_taken(fs::path(output_).replace_filename(name));
  }
  if (error) fail_to_write(output_, error.value());
}

void Delivery::send(const fs::path& ready) const {
  const fs::path main = ready / stand_in().filename();
  if (output_ == standard_output) {
    const GdalLog log;
    return log.require<OutputError>(copy_to(main, output_, [] { return false; }),
                                    "Cannot write to standard output");
  }
  upload(main, output_);
  std::error_code error;
  for (const char* suffix : stale_suffixes) {
    if (!fs::exists(main.string() + suffix, error) && output_exists(output_ + suffix))
      remove_object(output_ + suffix);
  }
  for (fs::directory_iterator entry(ready, error), end; entry != end; entry.increment(error)) {
    if (entry->path() != main)
      upload(entry->path(), fs::path(output_).replace_filename(entry->path().filename()));
  }
  if (error) fail_to_write(output_, error.value());
}

}  // namespace clino

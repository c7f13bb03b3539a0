#include "io/input_files.hpp"

#include "clino/errors.hpp"
#include "core/platform/file_system.hpp"
#include "core/text.hpp"
#include "gdal/session.hpp"
#include "io/zarr_store.hpp"

namespace clino {
namespace {

[[noreturn]] void refuse_destruction(const std::string& path, const std::string& output) {
  throw OutputError(
      fmt::format("Writing {} would destroy {}, which is a file of the input; name another output.",
                  output, path),
      {}, ErrorCode::output_is_input);
}

// Extensions of the side files that GDAL reads but leaves out of a dataset's file list.
std::vector<const char*> unlisted_side_files(const std::string& extension) {
  if (is_one_of(extension, {"gml", "xml"})) return {"xsd", "gfs"};
  if (extension == "csv") return {"csvt", "prj"};
  return {};
}

std::string filename_at(const Address& address) {
  return Path(address.normal_key()).filename();
}

}  // namespace

InputFile input_file(const std::string& path) {
  const auto status = status_of(path);
  if (!status) return {path};
  // Record no size or time for a folder or a pipe. A folder's time changes when an output is made
  // in it, and a pipe's time changes as it is read.
  if (!status->is_regular) return {path, status->device, status->inode};
  return {path, status->device, status->inode, status->size, status->seconds, status->nanoseconds};
}

std::vector<InputFile> files_of_crs(const std::optional<std::string>& crs) {
  if (!crs) return {};
  InputFile file = input_file(crs->starts_with("ESRI::") ? crs->substr(6) : *crs);
  if (file.inode == 0 && !is_remote(file.path)) return {};
  return {std::move(file)};
}

void require_unchanged(const std::vector<InputFile>& files, bool same_machine) {
  std::vector<Address> remote;
  for (const InputFile& before : files) {
    if (std::optional<Address> address = address_of(before.path)) {
      remote.push_back(std::move(*address));
      continue;
    }
    InputFile now = input_file(before.path);
    if (!same_machine) std::tie(now.device, now.inode) = std::tie(before.device, before.inode);
    if (before.seconds != 0 && now != before) {
      throw InputError(
          fmt::format("{} changed while it was being read; run again once it is complete.",
                      before.path),
          {}, ErrorCode::input_changed);
    }
  }
  if (Session* session = Session::of_this_thread(); session != nullptr && !remote.empty())
    session->files().require_unchanged(remote);
}

InputFiles::InputFiles(std::initializer_list<std::vector<InputFile>> lists) {
  for (const std::vector<InputFile>& files : lists)
    all_.insert(all_.end(), files.begin(), files.end());
  Session* session = Session::of_this_thread();
  for (const InputFile& file : all_) {
    if (const std::optional<Address> address = address_of(file.path)) {
      if (!address->is_web()) {
        objects_.insert(address->root + address->normal_key());
        continue;
      }
      web_files_.emplace(filename_at(*address), file.path);
      const auto version =
          session != nullptr ? session->files().version_read(*address) : std::nullopt;
      if (version && !version->etag.empty()) web_versions_.emplace(version->size, version->etag);
      continue;
    }
    for (const char* extension : unlisted_side_files(extension_of(file.path))) {
      if (const auto side = status_of(Path(file.path).replace_extension(extension)))
        ids_.emplace(side->device, side->inode);
    }
    const bool store = file.seconds == 0 && is_zarr_store(file.path);
    has_zarr_store_ |= store;
    std::error_code ignored;
    if (file.size > 0 || store || std::filesystem::is_regular_file(file.path, ignored))
      ids_.emplace(file.device, file.inode);
  }
}

bool InputFiles::contains(const Path& path) const {
  if (const auto address = address_of(path))
    return objects_.contains(address->root + address->normal_key());
  const auto is_one = [&](const Path& one) {
    const auto status = status_of(one);
    return status && ids_.contains({status->device, status->inode});
  };
  std::error_code absent;
  for (auto outer = has_zarr_store_ ? canonical_path(path, absent) : ""; outer.has_relative_path();
       outer = outer.parent_path()) {
    if (is_one(outer)) return true;
  }
  if (is_one(path)) return true;
  if (!is_zarr_store(path)) return false;
  const std::string inside = canonical_path(path, absent) / "";
  return std::ranges::any_of(all_, [&](const InputFile& file) {
    return canonical_path(file.path, absent).string().starts_with(inside);
  });
}

void InputFiles::refuse_to_destroy(const Path& path, const std::string& output) const {
  if (contains(path)) refuse_destruction(path, output);
}

void InputFiles::refuse_to_destroy_object(const std::string& path,
                                          std::optional<std::uint64_t> size,
                                          const std::string& etag,
                                          const std::string& output) const {
  if (size && web_versions_.contains({*size, etag})) refuse_destruction(path, output);
  const Address object = address_of(path).value();
  const std::string bucket = object.root.substr(object.root.rfind('/') + 1);
  Session* session = Session::of_this_thread();
  for (auto [one, end] = web_files_.equal_range(filename_at(object)); one != end; ++one) {
    const Address web = address_of(one->second).value();
    // A proxy may change the ETag, so the sizes and first bytes are compared too. If those cannot
    // be read, only the names can be compared.
    if (size && session != nullptr
            ? session->files().look_alike(session->files().find(web), session->files().find(object))
            : web.normal_key().ends_with(object.normal_key()) &&
                  clino::contains(web.root + web.key, bucket))
      refuse_destruction(path, output);
  }
}

}  // namespace clino

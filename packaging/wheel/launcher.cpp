// Becomes the clino command, which lies in the wheel's package beside the libraries that it needs.
// A launcher in Python would take as long as a small job.

#include <glob.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <string>

namespace {

// Returns the path as a pattern that matches only itself.
std::string as_pattern(const std::filesystem::path& path) {
  std::string pattern;
  for (const char c : path.string()) pattern.append(c == '/' ? "" : "\\").push_back(c);
  return pattern;
}

}  // namespace

int main(int /*argc*/, char** argv) {
  // The launcher may be reached through links, such as pipx makes.
  std::error_code error;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* const self = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  const std::string prefix =
      as_pattern(std::filesystem::canonical(self, error).parent_path().parent_path());
  // Where pip puts packages: in a prefix or an environment, with --home, and with --target.
  for (const char* packages : {"/lib*/python*/*-packages", "/lib/python", ""}) {
    glob_t found{};
    if (glob((prefix + packages + "/clino-" CLINO_VERSION ".dist-info").c_str(), 0, nullptr,
             &found) == 0)
      execv((std::filesystem::path(found.gl_pathv[0]).parent_path() / "clino/clino").c_str(), argv);
    globfree(&found);
  }
  static_cast<void>(std::fputs(
      "clino: The package of this command is missing; install it again with pip.\n", stderr));
  return 1;
}

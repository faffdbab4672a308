// An LD_AUDIT library. It lets the dynamic linker search for the loader as usual, through run paths, LD_LIBRARY_PATH,
// its cache or an absolute path, and hands it the shim in place of the file that it finds.
// Every process under `claro run` loads this, so it needs the C library alone. The linker's lock guards its state.

#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "layer/fronts/loader_file.h"
#include "layer/libraries.h"
#include "support/debug_settings.h"
#include "support/settings.h"

namespace claro::layer {
namespace {

char folder[PATH_MAX], shim[PATH_MAX], displaced[PATH_MAX];
struct stat displaced_file;

bool same_file(const struct stat& a, const struct stat& b) { return a.st_dev == b.st_dev && a.st_ino == b.st_ino; }

bool find_folder() {
  Dl_info self;
  if (!dladdr(folder, &self)) return false;
  const int length = static_cast<int>(std::string_view(self.dli_fname).rfind('/') + 1);
  return std::snprintf(folder, sizeof folder, "%.*s", length, self.dli_fname) > 0;
}

void note_second_loader(const char* path) {
  if (std::string_view(path).starts_with(folder)) return;  // the layer looks for the shims
  const char* run_folder = std::getenv(settings::kRunFolder.name);
  char link[PATH_MAX];
  if (run_folder && std::snprintf(link, sizeof link, "%s/%s", run_folder, kSecondLoaderLink) > 0) symlink(path, link);
}

/// Makes `candidate` the loader that a shim stands in for, if it is the first.
void try_to_displace(const char* candidate, const struct stat& file) {
  const bool has_usual_name = std::string_view(std::strrchr(candidate, '/')).starts_with("/libOpenCL.so");
  if (!is_replaceable_loader(candidate, has_usual_name)) return;
  if (*displaced) return note_second_loader(candidate);
  std::snprintf(shim, sizeof shim, "%s%s", folder, has_usual_name ? kShimLibrary : kRenamedShimLibrary);
  if (struct stat shim_file{}; stat(shim, &shim_file) != 0 || same_file(file, shim_file)) return;
  std::snprintf(displaced, sizeof displaced, "%s", candidate);
  displaced_file = file;
}

const char* redirect(const char* candidate) {
  if (*displaced && std::strcmp(candidate, kDisplacedLoader) == 0) return displaced;
  struct stat file{};
  if (!std::strchr(candidate, '/') || stat(candidate, &file) != 0 || !S_ISREG(file.st_mode)) return candidate;
  if (!*displaced || !same_file(file, displaced_file)) try_to_displace(candidate, file);
  // A second loader is left alone: the first may be a wrapper that forwards to it.
  return *displaced && same_file(file, displaced_file) ? shim : candidate;
}

/// The linker lists the shim under the path that it searched for, and a debugger would read that file's symbols. The
/// shim is never unloaded, so the linker never frees its name.
void name_for_debugger(link_map& loaded) {
  static bool has_shim = false;
  if (has_shim || !*displaced || !std::getenv(settings::kDebug.name)) return;
  if (std::strcmp(loaded.l_name, displaced) == 0) loaded.l_name = shim;
  has_shim = std::strcmp(loaded.l_name, shim) == 0;
}

}  // namespace
}  // namespace claro::layer

#pragma GCC visibility push(default)

extern "C" unsigned la_version(unsigned version) {
  if (!claro::layer::find_folder()) return 0;
  return version < LAV_CURRENT ? version : LAV_CURRENT;
}

extern "C" char* la_objsearch(const char* name, uintptr_t*, unsigned) {
  return const_cast<char*>(claro::layer::redirect(name));
}

extern "C" unsigned la_objopen(link_map* loaded, Lmid_t, uintptr_t*) {
  claro::layer::name_for_debugger(*loaded);
  return 0;
}

#pragma GCC visibility pop

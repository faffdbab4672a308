// An LD_AUDIT library. It lets the dynamic linker search for the loader as usual, through run paths, LD_LIBRARY_PATH,
// its cache or an absolute path, and hands it the shim in place of the file that it finds.
// Every process under `claro run` loads this, so it needs the C library alone. The linker's lock guards its state.

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstring>
#include <string_view>

#include "layer/libraries.h"

namespace claro::layer {
namespace {

char shim[PATH_MAX], displaced[PATH_MAX];
struct stat shim_file, displaced_file;

bool same_file(const struct stat& a, const struct stat& b) { return a.st_dev == b.st_dev && a.st_ino == b.st_ino; }

bool find_shim() {
  Dl_info self;
  if (!dladdr(shim, &self)) return false;
  const int folder_length = static_cast<int>(std::string_view(self.dli_fname).rfind('/') + 1);
  std::snprintf(shim, sizeof shim, "%.*s%s", folder_length, self.dli_fname, kShimLibrary);
  return stat(shim, &shim_file) == 0;
}

/// The linker passes over a candidate that is missing or is for another machine.
bool is_loadable(const char* path, struct stat& file) {
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  Elf64_Ehdr header{};
  const bool whole = fstat(descriptor, &file) == 0 && read(descriptor, &header, sizeof header) == sizeof header;
  close(descriptor);
  return whole && std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64 &&
         header.e_machine == EM_X86_64;
}

const char* redirect(const char* candidate) {
  if (*displaced && std::strcmp(candidate, kDisplacedLoader) == 0) return displaced;
  const char* slash = std::strrchr(candidate, '/');
  struct stat file{};
  if (!slash || !std::string_view(slash).starts_with("/libOpenCL.so") || !is_loadable(candidate, file) ||
      same_file(file, shim_file))
    return candidate;
  if (!*displaced) {
    std::snprintf(displaced, sizeof displaced, "%s", candidate);
    displaced_file = file;
  }
  // A second loader is left alone: the first may be a wrapper that forwards to it.
  return same_file(file, displaced_file) ? shim : candidate;
}

}  // namespace
}  // namespace claro::layer

#pragma GCC visibility push(default)

extern "C" unsigned la_version(unsigned version) {
  if (!claro::layer::find_shim()) return 0;
  return version < LAV_CURRENT ? version : LAV_CURRENT;
}

extern "C" char* la_objsearch(const char* name, uintptr_t*, unsigned) {
  return const_cast<char*>(claro::layer::redirect(name));
}

#pragma GCC visibility pop

// An LD_AUDIT module for `claro doctor -- PROGRAM`. When a process has mapped a loader, by linking or by dlopen, it
// writes these, each ended by a zero byte: the loader's path, libstdc++'s, the working folder and the environment. Then
// it ends the program, so no driver runs.

#include <link.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

const char *loader = nullptr, *cxx_runtime = "";

bool is_named(const char* path, const char* prefix) {
  const char* slash = std::strrchr(path, '/');
  return std::strncmp(slash ? slash + 1 : path, prefix, std::strlen(prefix)) == 0;
}

void put(const char* text, std::FILE* file) { std::fwrite(text, 1, std::strlen(text) + 1, file); }

}  // namespace

extern "C" {

__attribute__((visibility("default"))) unsigned la_version(unsigned) { return 1; }

__attribute__((visibility("default"))) unsigned la_objopen(link_map* map, Lmid_t, uintptr_t*) {
  if (!loader && is_named(map->l_name, "libOpenCL.so")) loader = strdup(map->l_name);
  if (is_named(map->l_name, "libstdc++.so")) cxx_runtime = strdup(map->l_name);
  return 0;
}

__attribute__((visibility("default"))) void la_activity(uintptr_t*, unsigned activity) {
  const char *path = std::getenv("CLARO_SIGHTING"), *group = std::getenv("CLARO_SIGHTING_GROUP");
  if (activity != LA_ACT_CONSISTENT || !loader || !path || !group) return;
  // Of several processes, the first reports and ends the others.
  if (std::FILE* file = std::fopen(path, "wx")) {
    char folder[PATH_MAX];
    put(loader, file);
    put(cxx_runtime, file);
    put(getcwd(folder, sizeof folder) ? folder : ".", file);
    for (char** entry = environ; *entry; ++entry) put(*entry, file);
    std::fclose(file);
    if (const long leader = std::strtol(group, nullptr, 10); leader > 1) killpg(static_cast<pid_t>(leader), SIGKILL);
  }
  _exit(EXIT_FAILURE);
}
}

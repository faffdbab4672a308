// An LD_AUDIT module for `claro doctor -- PROGRAM`. When a process has mapped a loader or a driver, by linking or by
// dlopen, it writes these, each ended by a zero byte: the loader's path or nothing, libstdc++'s, libsycl's, the working
// folder and the environment. Then it ends the program, so no OpenCL call is made.

#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "cli/doctor/sighting/exports.h"

namespace {

using claro::cli::doctor::find_export;

const char *loader = "", *cxx_runtime = "", *sycl_runtime = "";
bool has_opencl = false;
char*** programs_environment = nullptr;

bool is_named(const char* path, const char* prefix) {
  const char* slash = std::strrchr(path, '/');
  return std::strncmp(slash ? slash + 1 : path, prefix, std::strlen(prefix)) == 0;
}

void put(const char* text, std::FILE* file) { std::fwrite(text, 1, std::strlen(text) + 1, file); }

/// 0 if it is unknown.
pid_t parent_of(pid_t process) {
  char text[256];
  std::snprintf(text, sizeof text, "/proc/%d/stat", process);
  std::FILE* file = std::fopen(text, "re");
  if (!file) return 0;
  text[std::fread(text, 1, sizeof text - 1, file)] = '\0';
  std::fclose(file);
  const char* name_end = std::strrchr(text, ')');  // "PID (NAME) S PARENT"
  return name_end ? static_cast<pid_t>(std::strtol(name_end + std::strlen(") S "), nullptr, 10)) : 0;
}

/// A launcher such as `timeout` starts a process group of its own, where a script would go on to its next command.
void end_program(pid_t supervisor) {
  std::array<pid_t, 64> line{};
  size_t count = 0;
  pid_t process = getppid();
  for (; process > 1 && process != supervisor && count < line.size(); process = parent_of(process))
    line[count++] = process;
  if (process != supervisor) count = 0;
  for (size_t index = 0; index < count; ++index) kill(line[index], SIGSTOP);
  // This process is in one of these groups, so its own comes last.
  const pid_t own_group = getpgrp();
  for (size_t index = 0; index < count; ++index) {
    if (line[index] != own_group) killpg(line[index], SIGKILL);
    kill(line[index], SIGKILL);
  }
  if (own_group != supervisor) killpg(supervisor, SIGKILL);
  killpg(own_group, SIGKILL);
}

}  // namespace

extern "C" {

__attribute__((visibility("default"))) unsigned la_version(unsigned) { return 1; }

__attribute__((visibility("default"))) unsigned la_objopen(link_map* map, Lmid_t, uintptr_t*) {
  // Wheels rename their loader. One that is linked into a program shows only by the driver that it opens.
  const bool has_api = find_export(*map, "clGetPlatformIDs");
  const bool is_driver = find_export(*map, "clIcdGetPlatformIDsKHR");
  has_opencl |= has_api || is_driver || find_export(*map, "clGetExtensionFunctionAddress");
  // Of two, the earlier is a wrapper around the later.
  if (has_api && !is_driver && *map->l_name) loader = strdup(map->l_name);
  if (is_named(map->l_name, "libstdc++.so")) cxx_runtime = strdup(map->l_name);
  if (is_named(map->l_name, "libsycl.so") || is_named(map->l_name, "libsycl-preview.so"))
    sycl_runtime = strdup(map->l_name);
  // This module has a C library of its own, which does not see what the program has set.
  if (!programs_environment) programs_environment = static_cast<char***>(find_export(*map, "__environ"));
  return 0;
}

__attribute__((visibility("default"))) void la_activity(uintptr_t*, unsigned activity) {
  const char *path = std::getenv("CLARO_SIGHTING"), *group = std::getenv("CLARO_SIGHTING_GROUP");
  if (activity != LA_ACT_CONSISTENT || !has_opencl || !path || !group) return;
  // Of several processes, the first reports. The others give it time, lest their parents go on.
  if (std::FILE* file = std::fopen(path, "wx")) {
    char folder[PATH_MAX];
    put(loader, file);
    put(cxx_runtime, file);
    put(sycl_runtime, file);
    put(getcwd(folder, sizeof folder) ? folder : ".", file);
    for (char** entry = programs_environment && *programs_environment ? *programs_environment : environ; *entry;
         ++entry)
      put(*entry, file);
    std::fclose(file);
  } else {
    sleep(1);
  }
  if (const long supervisor = std::strtol(group, nullptr, 10); supervisor > 1)
    end_program(static_cast<pid_t>(supervisor));
  _exit(EXIT_FAILURE);
}
}

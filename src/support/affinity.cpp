#include "support/affinity.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>
#include <vector>

#include "support/text.h"

namespace claro {
namespace {

std::optional<cpu_set_t> mask_of_main_thread() {
  cpu_set_t mask;
  return sched_getaffinity(getpid(), sizeof mask, &mask) == 0 ? std::optional(mask) : std::nullopt;
}

bool openmp_may_bind() {
  return std::ranges::any_of(std::array{"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"},
                             [](const char* name) {
                               const char* value = std::getenv(name);
                               return value && lower_case(value) != "false";
                             });
}

/// Python's packages load theirs privately and under other names, so no global symbol leads to them.
std::vector<std::string> openmp_libraries() {
  std::vector<const char*> paths(16, nullptr);
  struct Free {
    const char **next, **end;
  } free{paths.data(), paths.data() + paths.size()};
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void* context) {
        const std::string_view path = library->dlpi_name, name = path.substr(path.rfind('/') + 1);
        auto& [next, end] = *static_cast<Free*>(context);
        if (name.starts_with("libgomp") || name.starts_with("libomp") || name.starts_with("libiomp"))
          *next++ = library->dlpi_name;
        return static_cast<int>(next == end);
      },
      &free);
  return {paths.data(), free.next};
}

/// A runtime makes its places from the mask that it found at its start, so they keep a launcher's limits.
std::vector<cpu_set_t> places_of(void* runtime) {
  const auto count_places = reinterpret_cast<int (*)()>(dlsym(runtime, "omp_get_num_places"));
  const auto count_processors = reinterpret_cast<int (*)(int)>(dlsym(runtime, "omp_get_place_num_procs"));
  const auto list_processors = reinterpret_cast<void (*)(int, int*)>(dlsym(runtime, "omp_get_place_proc_ids"));
  if (!count_places || !count_processors || !list_processors) return {};
  std::vector<cpu_set_t> places(std::max(count_places(), 0));
  for (int place = 0; place < std::ssize(places); ++place) {
    std::vector<int> processors(std::max(count_processors(place), 0));
    list_processors(place, processors.data());
    for (const int processor : processors) CPU_SET(processor, &places[place]);
  }
  return places;
}

std::optional<cpu_set_t> mask_before_openmp() {
  std::optional<cpu_set_t> mask = mask_of_main_thread();
  if (!mask) return std::nullopt;
  for (const std::string& path : openmp_libraries()) {
    void* const runtime = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (!runtime) continue;
    const std::vector<cpu_set_t> places = places_of(runtime);
    dlclose(runtime);
    // Any other mask is the program's own choice.
    if (std::ranges::any_of(places, [&](const cpu_set_t& place) { return CPU_EQUAL(&place, &*mask); }))
      for (const cpu_set_t& place : places) CPU_OR(&*mask, &*mask, &place);
  }
  return mask;
}

}  // namespace

std::optional<cpu_set_t> processors_of_process() {
  static const bool may_be_bound = openmp_may_bind();
  if (!may_be_bound) return mask_of_main_thread();
  // Only once: a runtime that is loaded later binds the thread too, and one that is asked adopts the thread that asks.
  static const std::optional<cpu_set_t> processors = mask_before_openmp();
  return processors;
}

}  // namespace claro

#include "layer/added_driver.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "layer/platform_list.h"
#include "layer/report/supervisor.h"
#include "rules/ask.h"
#include "support/text.h"

namespace claro::layer {
namespace {

const Dispatch* below = nullptr;
const std::string* driver_path = nullptr;
std::atomic<cl_platform_id> added = nullptr;

bool is_claro(cl_platform_id platform) {
  return rules::ask_text(below->clGetPlatformInfo, platform, CL_PLATFORM_NAME) == "Claro";
}

/// Null if the driver does not load. Threads that race get the same platform.
cl_platform_id load_platform() {
  if (cl_platform_id known = added.load()) return known;
  void* driver = dlopen(driver_path->c_str(), RTLD_LAZY);
  void* list = driver ? dlsym(driver, "clIcdGetPlatformIDsKHR") : nullptr;
  cl_platform_id platform = nullptr;
  if (!list || reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(list)(1, &platform, nullptr) != CL_SUCCESS)
    notify(cat("cannot load Claro's driver, ", *driver_path));
  else if (!added.exchange(platform))
    notify("listing Claro's driver after the others");
  return platform;
}

cl_int get_platform_ids(cl_uint room, cl_platform_id* out, cl_uint* count) {
  return list_edited_platforms(*below, room, out, count, [](std::vector<cl_platform_id>& all) {
    if (std::ranges::any_of(all, is_claro)) return;
    if (cl_platform_id platform = load_platform()) all.push_back(platform);
  });
}

/// ocl-icd refuses a context on a platform that it did not load, so that call goes straight to the driver.
template <auto Slot, class... Rest>
cl_context create_context(const cl_context_properties* properties, Rest... rest) {
  cl_platform_id platform = added.load();
  for (const cl_context_properties* pair = properties; platform && pair && *pair; pair += 2)
    if (*pair == CL_CONTEXT_PLATFORM && pair[1] == reinterpret_cast<cl_context_properties>(platform))
      return (*reinterpret_cast<const Dispatch**>(platform)->*Slot)(properties, rest...);
  return (below->*Slot)(properties, rest...);
}

}  // namespace

const Dispatch& list_claro_last(const Dispatch& next, const std::string& library) {
  below = &next;
  driver_path = new std::string(library);
  static Dispatch table = next;
  table.clGetPlatformIDs = get_platform_ids;
  table.clCreateContext = create_context<&Dispatch::clCreateContext>;
  table.clCreateContextFromType = create_context<&Dispatch::clCreateContextFromType>;
  return table;
}

}  // namespace claro::layer

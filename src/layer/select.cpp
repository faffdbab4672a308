#include "layer/select.h"

#include <algorithm>
#include <atomic>
#include <claro/selector.hpp>
#include <utility>

#include "layer/platform_list.h"
#include "layer/report/supervisor.h"

namespace claro::layer {
namespace {

const Dispatch* below = nullptr;
const std::string* wanted = nullptr;

struct Choice {
  cl_platform_id platform = nullptr;  // null if nothing matches
  cl_device_id device = nullptr;
  cl_device_type type = 0;
};

/// Takes no lock, since drivers load during the survey and may call back. Threads that race make the same choice.
Choice choice() {
  static std::atomic<const Choice*> made = nullptr;
  if (const Choice* known = made.load()) return *known;
  thread_local bool surveying = false;
  if (std::exchange(surveying, true)) return {};
  const std::vector<DeviceFacts> all = survey_devices(*below);
  surveying = false;

  const std::vector<DeviceFacts> fitting = select_devices(*wanted, all);
  const DeviceFacts best = fitting.empty() ? DeviceFacts{} : fitting.front();
  made = new Choice{best.platform, best.device, best.type};
  notify(best.device ? "the program sees only " + best.label() : describe_no_match(cat("'", *wanted, "'"), all));
  return *made;
}

cl_platform_id or_chosen(cl_platform_id platform) { return platform ? platform : choice().platform; }

template <class Handle>
cl_int list_one(Handle only, cl_int if_none, cl_uint room, Handle* out, cl_uint* count) {
  if (out ? room == 0 : !count) return CL_INVALID_VALUE;
  if (count) *count = only ? 1 : 0;
  if (!only) return if_none;
  if (out) *out = only;
  return CL_SUCCESS;
}

cl_int get_platform_ids(cl_uint room, cl_platform_id* out, cl_uint* count) {
  return list_one(choice().platform, CL_PLATFORM_NOT_FOUND_KHR, room, out, count);
}

cl_int get_distinct_platform_ids(cl_uint room, cl_platform_id* out, cl_uint* count) {
  return list_edited_platforms(*below, room, out, count, [](std::vector<cl_platform_id>& all) {
    for (auto each = all.begin(); each != all.end(); ++each)
      all.erase(std::remove(each + 1, all.end(), *each), all.end());
  });
}

cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* out, cl_uint* count) {
  const Choice chosen = choice();
  if (!chosen.platform) return CL_INVALID_PLATFORM;
  // The driver still judges the platform and the type.
  cl_uint ignored = 0;
  const cl_int status = below->clGetDeviceIDs(or_chosen(platform), type, 0, nullptr, &ignored);
  if (status != CL_SUCCESS && status != CL_DEVICE_NOT_FOUND) return status;
  const bool fits = or_chosen(platform) == chosen.platform && (type & (chosen.type | CL_DEVICE_TYPE_DEFAULT)) != 0;
  return list_one(fits ? chosen.device : nullptr, CL_DEVICE_NOT_FOUND, room, out, count);
}

cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type type,
                                    void (*callback)(const char*, const void*, size_t, void*), void* user_data,
                                    cl_int* status_out) {
  std::vector<cl_context_properties> resolved;
  cl_platform_id platform = nullptr;
  for (const cl_context_properties* pair = properties; pair && *pair; pair += 2) {
    resolved.insert(resolved.end(), pair, pair + 2);
    if (*pair != CL_CONTEXT_PLATFORM) continue;
    platform = or_chosen(reinterpret_cast<cl_platform_id>(pair[1]));
    resolved.back() = reinterpret_cast<cl_context_properties>(platform);
  }
  resolved.push_back(0);

  cl_device_id device = nullptr;
  const cl_int status = get_device_ids(platform, type, 1, &device, nullptr);
  if (status == CL_SUCCESS)
    return below->clCreateContext(properties ? resolved.data() : nullptr, 1, &device, callback, user_data, status_out);
  if (status_out) *status_out = status;
  return nullptr;
}

/// A loader would take NULL for its own first platform.
template <auto Slot, class Result, class... Rest>
Result on_chosen_platform(cl_platform_id platform, Rest... rest) {
  platform = or_chosen(platform);
  if (platform) return (below->*Slot)(platform, rest...);
  if constexpr (std::is_pointer_v<Result>)
    return nullptr;
  else
    return CL_INVALID_PLATFORM;
}

}  // namespace

const Dispatch& show_one_device(const Dispatch& next, const std::string& selector) {
  below = &next;
  wanted = new std::string(selector);
  static Dispatch table = next;
  table.clGetPlatformIDs = get_platform_ids;
  table.clGetDeviceIDs = get_device_ids;
  table.clCreateContextFromType = create_context_from_type;
  table.clGetPlatformInfo = on_chosen_platform<&Dispatch::clGetPlatformInfo>;
  table.clUnloadPlatformCompiler = on_chosen_platform<&Dispatch::clUnloadPlatformCompiler>;
  table.clGetExtensionFunctionAddressForPlatform =
      on_chosen_platform<&Dispatch::clGetExtensionFunctionAddressForPlatform>;
  return table;
}

const Dispatch& show_each_platform_once(const Dispatch& next) {
  below = &next;
  static Dispatch table = next;
  table.clGetPlatformIDs = get_distinct_platform_ids;
  return table;
}

}  // namespace claro::layer

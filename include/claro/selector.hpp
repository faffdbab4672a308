#pragma once

// Chooses among the devices of all platforms. It needs only OpenCL's C header, and C++17.

#include <CL/cl.h>

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "claro/rank.hpp"

namespace claro {

/// What a choice is made on. A property that the driver will not tell keeps its default.
struct DeviceFacts {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  unsigned platform_index = 0, device_index = 0;
  std::string platform_name, name, vendor;
  cl_device_type type = 0;
  cl_uint compute_units = 0, clock_mhz = 0;
  cl_ulong global_bytes = 0;
  cl_bool available = CL_TRUE, shares_host_memory = CL_FALSE;
  std::string platform_vendor;

  /// "P:D", which also works as a selector.
  [[nodiscard]] std::string position() const {
    return std::to_string(platform_index) + ':' + std::to_string(device_index);
  }
  [[nodiscard]] const char* type_name() const {
    if (type & CL_DEVICE_TYPE_GPU) return "gpu";
    if (type & CL_DEVICE_TYPE_ACCELERATOR) return "accelerator";
    return type & CL_DEVICE_TYPE_CPU ? "cpu" : "other";
  }
  [[nodiscard]] std::string label() const { return name + " (" + type_name() + ", " + platform_name + ')'; }
};

namespace detail {

template <class Query, class Object>
std::string query_text(Query query, Object object, cl_uint property) {
  size_t size = 0;
  if (query(object, property, 0, nullptr, &size) != CL_SUCCESS) return "";
  std::string text(size, '\0');
  if (query(object, property, size, text.data(), nullptr) != CL_SUCCESS) return "";
  return text.substr(0, text.find('\0'));
}

template <class Handle, class List>
std::vector<Handle> list_handles(const List& list) {
  cl_uint count = 0;
  if (list(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Handle> handles(count);
  return list(count, handles.data(), nullptr) == CL_SUCCESS ? handles : std::vector<Handle>();
}

/// Calls `read(property, member)` for each number that a choice is made on.
template <class Read>
void read_numbers(DeviceFacts& facts, const Read& read) {
  read(CL_DEVICE_TYPE, facts.type);
  read(CL_DEVICE_MAX_COMPUTE_UNITS, facts.compute_units);
  read(CL_DEVICE_MAX_CLOCK_FREQUENCY, facts.clock_mhz);
  read(CL_DEVICE_GLOBAL_MEM_SIZE, facts.global_bytes);
  read(CL_DEVICE_AVAILABLE, facts.available);
  read(CL_DEVICE_HOST_UNIFIED_MEMORY, facts.shares_host_memory);
}

inline bool contains_ignoring_case(std::string_view text, std::string_view part) {
  const auto same = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
  return std::search(text.begin(), text.end(), part.begin(), part.end(), same) != text.end();
}

inline bool is_word(std::string_view text, std::string_view word) {
  return text.size() == word.size() && contains_ignoring_case(text, word);
}

}  // namespace detail

/// Every device of every platform, in the loader's order. `api` has members named after the four OpenCL functions that
/// this calls, as a `cl_icd_dispatch` does.
template <class Api>
std::vector<DeviceFacts> survey_devices(const Api& api) {
  std::vector<DeviceFacts> all;
  const auto platforms = detail::list_handles<cl_platform_id>(api.clGetPlatformIDs);
  for (unsigned p = 0; p < platforms.size(); ++p) {
    const auto devices = detail::list_handles<cl_device_id>([&](cl_uint room, cl_device_id* out, cl_uint* count) {
      return api.clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, room, out, count);
    });
    for (unsigned d = 0; d < devices.size(); ++d) {
      DeviceFacts facts{platforms[p],
                        devices[d],
                        p,
                        d,
                        detail::query_text(api.clGetPlatformInfo, platforms[p], CL_PLATFORM_NAME),
                        detail::query_text(api.clGetDeviceInfo, devices[d], CL_DEVICE_NAME),
                        detail::query_text(api.clGetDeviceInfo, devices[d], CL_DEVICE_VENDOR)};
      facts.platform_vendor = detail::query_text(api.clGetPlatformInfo, platforms[p], CL_PLATFORM_VENDOR);
      const auto read = [&](cl_device_info property, auto& value) {
        api.clGetDeviceInfo(devices[d], property, sizeof value, &value, nullptr);
      };
      detail::read_numbers(facts, read);
      all.push_back(std::move(facts));
    }
  }
  return all;
}

/// The order of the selector `best`: GPUs, those with memory of their own first, then accelerators, then CPUs; within a
/// kind, more compute units. Drivers of one processor disagree on its clock and memory, so these count only for GPUs.
inline bool is_better(const DeviceFacts& a, const DeviceFacts& b) {
  const auto rank = [](const DeviceFacts& facts) {
    const bool gpu = (facts.type & CL_DEVICE_TYPE_GPU) != 0;
    const bool accelerator = (facts.type & CL_DEVICE_TYPE_ACCELERATOR) != 0;
    const cl_ulong speed = cl_ulong{facts.compute_units} * (gpu ? std::max<cl_uint>(facts.clock_mhz, 1) : 1);
    return std::make_tuple(facts.available != 0, gpu, gpu && !facts.shares_host_memory, accelerator, speed,
                           gpu ? facts.global_bytes : 0);
  };
  return rank(a) > rank(b);
}

/// A selector is `best`, `gpu`, `cpu`, `accelerator`, `claro`, `rank`, a position `P:D`, or part of the name or the
/// vendor of a device or its platform. Case does not matter.
inline bool matches(std::string_view selector, const DeviceFacts& facts) {
  using detail::contains_ignoring_case, detail::is_word;
  if (is_word(selector, "best") || is_word(selector, "rank")) return true;
  if (is_word(selector, "claro")) return facts.platform_name == "Claro";
  for (const std::string_view type : {"gpu", "cpu", "accelerator"})
    if (is_word(selector, type)) return type == facts.type_name();
  if (selector.find(':') != selector.npos && selector.find_first_not_of("0123456789:") == selector.npos)
    return selector == facts.position();
  return !selector.empty() &&
         (contains_ignoring_case(facts.name, selector) || contains_ignoring_case(facts.vendor, selector) ||
          contains_ignoring_case(facts.platform_name, selector) ||
          contains_ignoring_case(facts.platform_vendor, selector));
}

/// The device of a machine's rank `rank`, out of `best_first`. Ranks take turns among the devices that are of the best
/// one's platform and kind, since another platform may list the same hardware again.
inline DeviceFacts device_for_rank(unsigned rank, const std::vector<DeviceFacts>& best_first) {
  const auto kind = [](const DeviceFacts& facts) {
    return std::make_tuple(facts.platform_index, std::string_view(facts.type_name()), facts.shares_host_memory,
                           facts.available);
  };
  std::vector<const DeviceFacts*> peers;
  for (const DeviceFacts& facts : best_first)
    if (kind(facts) == kind(best_first.front())) peers.push_back(&facts);
  return *peers[rank % peers.size()];
}

/// The devices that match, best first. Equals keep their order. `rank` gives this process's one device.
inline std::vector<DeviceFacts> select_devices(std::string_view selector, const std::vector<DeviceFacts>& all) {
  std::vector<DeviceFacts> chosen;
  for (const DeviceFacts& facts : all)
    if (matches(selector, facts))
      chosen.insert(std::upper_bound(chosen.begin(), chosen.end(), facts, is_better), facts);
  if (detail::is_word(selector, "rank") && !chosen.empty())
    return {device_for_rank(this_rank().on_machine.value_or(0), chosen)};
  return chosen;
}

/// Says that no device fits `wanted`, such as "the selector 'gpu'", and lists those that there are.
inline std::string describe_no_match(const std::string& wanted, const std::vector<DeviceFacts>& all) {
  std::string text = "no device matches " + wanted;
  if (all.empty()) return text + ": there is no OpenCL device at all; `claro doctor` says why";
  text += "; the devices are:";
  for (const DeviceFacts& facts : all) text += "\n  " + facts.position() + "  " + facts.label();
  return text;
}

}  // namespace claro

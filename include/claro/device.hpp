#pragma once

// Chooses devices across all platforms, and moves on to the next when one fails.

#include <CL/opencl.hpp>
#include <cstdio>
#include <cstdlib>
#include <functional>

#include "claro/error.hpp"
#include "claro/selector.hpp"

namespace claro {

/// Hears of each retreat: to a smaller group, or to another device.
using Notify = std::function<void(const std::string&)>;

inline void print_notice(const std::string& text) { std::fprintf(stderr, "claro: %s\n", text.c_str()); }

using DevicePredicate = std::function<bool(const cl::Device&)>;

namespace detail {

inline std::vector<DeviceFacts> survey() {
  struct Loader {
    decltype(&::clGetPlatformIDs) clGetPlatformIDs = ::clGetPlatformIDs;
    decltype(&::clGetPlatformInfo) clGetPlatformInfo = ::clGetPlatformInfo;
    decltype(&::clGetDeviceIDs) clGetDeviceIDs = ::clGetDeviceIDs;
    decltype(&::clGetDeviceInfo) clGetDeviceInfo = ::clGetDeviceInfo;
  };
  return survey_devices(Loader());
}

inline std::vector<cl::Device> find_devices(std::string_view selector, const DevicePredicate& accept,
                                            const std::string& wanted) {
  const std::vector<DeviceFacts> all = survey();
  std::vector<cl::Device> found;
  for (const DeviceFacts& facts : select_devices(selector, all)) {
    const cl::Device device(facts.device, true);
    if (facts.available && (!accept || accept(device))) found.push_back(device);
  }
  if (found.empty()) throw Error(CL_DEVICE_NOT_FOUND, describe_no_match(wanted, all));
  return found;
}

inline std::string name_of(cl_device_id device) { return query_text(::clGetDeviceInfo, device, CL_DEVICE_NAME); }

}  // namespace detail

/// The available devices that `selector` matches, best first. Throws Error, listing all devices, if there is none.
inline std::vector<cl::Device> devices(std::string_view selector) {
  return detail::find_devices(selector, nullptr, "the selector '" + std::string(selector) + "'");
}

/// The same for the selector in CLARO_DEVICE, or for all devices if that is not set.
inline std::vector<cl::Device> devices() {
  const char* selector = std::getenv("CLARO_DEVICE");
  if (!selector || !*selector) return devices("best");
  return detail::find_devices(selector, nullptr, "CLARO_DEVICE=" + std::string(selector));
}

/// The same for the devices that `accept` returns true for.
inline std::vector<cl::Device> devices_where(const DevicePredicate& accept) {
  return detail::find_devices("best", accept, "the program's condition");
}

inline cl::Device best_device() { return devices().front(); }
inline cl::Device best_device(std::string_view selector) { return devices(selector).front(); }
inline cl::Device best_device_where(const DevicePredicate& accept) { return devices_where(accept).front(); }

/// The device that no other beats, where `beats(a, b)` says that a is better than b.
inline cl::Device best_device_by(const std::function<bool(const cl::Device&, const cl::Device&)>& beats) {
  const std::vector<cl::Device> all = devices("best");
  return *std::min_element(all.begin(), all.end(), beats);
}

/// Returns `work(device)` for the first of `candidates` on which that throws no OpenCL error. Each failure goes to
/// `notify`, and if all fail, the Error has every reason. Other exceptions pass through.
template <class Work>
auto with_fallback(const std::vector<cl::Device>& candidates, Work&& work, const Notify& notify = print_notice) {
  cl_int code = CL_DEVICE_NOT_FOUND;
  std::string reasons;
  for (size_t i = 0; i < candidates.size(); ++i) {
    std::string reason = "'" + detail::name_of(candidates[i]()) + "' failed: ";
    try {
      return work(candidates[i]);
    } catch (const Error& error) {
      code = error.code();
      reason += error.what();
    }
#ifdef CL_HPP_ENABLE_EXCEPTIONS
    catch (const cl::Error& error) {
      code = error.err();
      reason += code_name(code) + " from " + error.what();
    }
#endif
    if (i + 1 < candidates.size())
      notify("falling back to '" + detail::name_of(candidates[i + 1]()) + "', because " + reason);
    reasons += '\n' + reason;
  }
  throw Error(code, candidates.empty() ? "there was no device to try" : "the work failed on every device:" + reasons);
}

}  // namespace claro

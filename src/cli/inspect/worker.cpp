// The only process of `info` and `doctor` that runs a driver's code.

#include <dlfcn.h>
#include <link.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <claro/selector.hpp>
#include <csignal>
#include <map>

#include "cli/command.h"
#include "cli/inspect/device_probe.h"
#include "cli/inspect/driver_process.h"
#include "support/channel.h"
#include "support/text.h"

namespace claro::cli::inspect {
namespace {

using claro::detail::list_handles, claro::detail::query_text;

void* open_library(const std::string& library) {
  void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (!handle) throw Reply{Outcome::unloadable, dlerror()};
  return handle;
}

template <class Function>
Function exported(void* library, const char* name) {
  if (void* function = dlsym(library, name)) return reinterpret_cast<Function>(function);
  throw Reply{Outcome::refused, cat("it does not export ", name)};
}

/// Null if the library has no such function.
template <class Function>
Function extension_function(void* library, const char* name) {
  return reinterpret_cast<Function>(exported<void* (*)(const char*)>(library, "clGetExtensionFunctionAddress")(name));
}

std::vector<std::string> loader_identity(const std::string& library) {
  // Loaders load every driver on their first call.
  setenv("OCL_ICD_VENDORS", "/dev/null", 1);
  unsetenv("OCL_ICD_FILENAMES");
  unsetenv("OPENCL_LAYERS");
  using GetInfo = cl_int (*)(cl_uint, size_t, void*, size_t*);
  constexpr cl_uint kOpenclVersion = 1, kVersion = 2, kName = 3, kVendor = 4;
  const auto get_info = extension_function<GetInfo>(open_library(library), "clGetICDLoaderInfoOCLICD");
  std::vector<std::string> texts;
  for (const cl_uint property : {kName, kVendor, kVersion, kOpenclVersion})
    texts.push_back(text_of(read_info("clGetICDLoaderInfoOCLICD", get_info, property)));
  return texts;
}

std::vector<std::string> loader_platforms(const std::string& library) {
  void* loader = open_library(library);
  const auto get_info = exported<decltype(&clGetPlatformInfo)>(loader, "clGetPlatformInfo");
  std::vector<std::string> keys;
  for (cl_platform_id id :
       list_handles<cl_platform_id>(exported<decltype(&clGetPlatformIDs)>(loader, "clGetPlatformIDs")))
    keys.push_back(
        platform_key(query_text(get_info, id, CL_PLATFORM_NAME), query_text(get_info, id, CL_PLATFORM_VERSION)));
  return keys;
}

class Server {
 public:
  Bytes operator()(const Load& load) {
    if (!load.host_library.empty()) dlopen(load.host_library.c_str(), RTLD_LAZY | RTLD_GLOBAL);
    const auto list =
        extension_function<clIcdGetPlatformIDsKHR_fn>(open_library(load.library), "clIcdGetPlatformIDsKHR");
    if (!list) throw Reply{Outcome::refused, "it does not provide clIcdGetPlatformIDsKHR"};
    Loaded loaded;
    for (cl_platform_id id : list_handles<cl_platform_id>(list)) {
      const cl_icd_dispatch* api = *reinterpret_cast<cl_icd_dispatch**>(id);
      auto devices = list_handles<cl_device_id>([&](cl_uint room, cl_device_id* out, cl_uint* count) {
        return api->clGetDeviceIDs(id, CL_DEVICE_TYPE_ALL, room, out, count);
      });
      loaded.device_counts.push_back(devices.size());
      platforms_.push_back({id, api, std::move(devices)});
    }
    loaded.cxx_runtime = path_of_loaded(kCxxRuntime);
    return encode(loaded);
  }

  Bytes operator()(const Query& query) {
    const Platform& platform = platforms_.at(query.address.platform);
    if (!query.address.device)
      return read_info("clGetPlatformInfo", platform.api->clGetPlatformInfo, platform.id, query.property);
    if (query.is_about_kernel()) return probe(query.address).kernel_info(query.property);
    return read_info("clGetDeviceInfo", platform.api->clGetDeviceInfo, platform.devices.at(*query.address.device),
                     query.property);
  }

  Bytes operator()(const Build& build) {
    probe(build.address).build(build);
    return {};
  }

  Bytes operator()(const Launch& launch) {
    probe(launch.address).launch(launch);
    return {};
  }

  Bytes operator()(const AskLoader& ask) const {
    return encode(ask.topic == AskLoader::Topic::identity ? loader_identity(ask.library)
                                                          : loader_platforms(ask.library));
  }

 private:
  struct Platform {
    cl_platform_id id;
    const cl_icd_dispatch* api;
    std::vector<cl_device_id> devices;
  };

  DeviceProbe& probe(const Address& address) {
    const Platform& platform = platforms_.at(address.platform);
    cl_device_id device = platform.devices.at(address.device.value());
    return probes_.try_emplace(device, *platform.api, device).first->second;
  }

  std::vector<Platform> platforms_;
  std::map<cl_device_id, DeviceProbe> probes_;
};

Reply answer(Server& server, const Request& request) {
  try {
    return {Outcome::ok, std::visit(server, request)};
  } catch (const Reply& failure) {
    return failure;
  } catch (const std::exception& error) {
    return {Outcome::refused, error.what()};
  }
}

}  // namespace

std::string path_of_loaded(const char* soname) {
  void* handle = dlopen(soname, RTLD_LAZY | RTLD_NOLOAD);
  const link_map* map = nullptr;
  return handle && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}

std::string path_of_loader() {
  dlopen(kLoaderName, RTLD_LAZY | RTLD_LOCAL);
  return path_of_loaded(kLoaderName);
}

void serve_as_worker() {
  if (isatty(STDIN_FILENO)) throw UsageError(cat(kWorkerFlag, " is for claro's own use"));
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core_files{};
  setrlimit(RLIMIT_CORE, &no_core_files);
  Server server;
  while (const auto request = decode<Request>(receive_message(STDIN_FILENO).value_or("")))
    send_message(STDIN_FILENO, encode(answer(server, *request)));
  _exit(kFine);
}

}  // namespace claro::cli::inspect

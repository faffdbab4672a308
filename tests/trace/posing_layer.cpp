// A loader layer that lies beneath the tracer. Its settings are environment variables:
//
//   QUERY_LOG   a file that gets a line for each query that is not subject.cpp's own
//   FAIL_QUERY  such a line: that query fails
//   POSE        "nvidia", or "amd" with the path of a code object in AMD_BINARY

#include <CL/cl_ext.h>
#include <CL/cl_layer.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <tuple>

namespace {

constexpr size_t kSubjectsRoom = 4242;

/// As NVIDIA's driver writes it.
constexpr const char* kVerboseLog = R"(
ptxas info    : 0 bytes gmem
ptxas info    : Compiling entry function 'increment' for 'sm_90'
ptxas info    : Function properties for increment
ptxas         .     0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 10 registers, used 0 barriers
ptxas info    : Compiling entry function 'mirror' for 'sm_90'
ptxas info    : Function properties for mirror
ptxas         .     0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 72 registers, used 1 barriers, 4 bytes smem
)";

const cl_icd_dispatch* driver = nullptr;
cl_program verbose_program = nullptr;

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

template <class T>
std::string bytes_of(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string amd_binary() {
  std::ifstream file(setting("AMD_BINARY"));
  return {std::istreambuf_iterator<char>(file), {}};
}

/// Empty if the driver is to answer.
std::string posed_answer(const void* subject, cl_uint name) {
  const std::string pose = setting("POSE");
  const bool nvidia = pose == "nvidia";
  if (pose.empty()) return {};
  if (name == CL_PLATFORM_NAME) return "Posing " + pose + '\0';
  if (name == CL_DEVICE_TYPE) return bytes_of(cl_device_type{CL_DEVICE_TYPE_GPU});
  if (name == CL_DEVICE_MAX_COMPUTE_UNITS) return bytes_of(1U);
  if (name == CL_DEVICE_NAME) return std::string(nvidia ? "Posing H100" : "gfx90a:xnack-") + '\0';
  if (!nvidia) return name == CL_PROGRAM_BINARY_SIZES ? bytes_of(amd_binary().size()) : "";
  if (name == CL_DEVICE_EXTENSIONS) return std::string("cl_nv_device_attribute_query") + '\0';
  if (name == CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) return bytes_of(9U);
  if (name == CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV) return bytes_of(0U);
  const bool verbose =
      name == CL_PROGRAM_BUILD_LOG && subject == verbose_program && setting("CUDA_CACHE_DISABLE") == "1";
  return verbose ? std::string(kVerboseLog) + '\0' : "";
}

template <auto Slot, class... Arguments>
cl_int query(Arguments... arguments) {
  const std::tuple all(arguments...);
  constexpr size_t kLast = sizeof...(Arguments) - 1;
  const auto [name, room, out, size_out] =
      std::tie(std::get<kLast - 3>(all), std::get<kLast - 2>(all), std::get<kLast - 1>(all), std::get<kLast>(all));
  if (room != kSubjectsRoom) {
    const std::string line = std::to_string(name);
    if (const std::string log = setting("QUERY_LOG"); !log.empty()) std::ofstream(log, std::ios::app) << line + '\n';
    if (line == setting("FAIL_QUERY")) return CL_OUT_OF_RESOURCES;
  }
  if (name == CL_PROGRAM_BINARIES && setting("POSE") == "amd") {
    std::ranges::copy(amd_binary(), *static_cast<char**>(out));
    return CL_SUCCESS;
  }
  const std::string answer = posed_answer(std::get<0>(all), name);
  if (answer.empty()) return (driver->*Slot)(arguments...);
  if (out) answer.copy(static_cast<char*>(out), room);
  if (size_out) *size_out = answer.size();
  return CL_SUCCESS;
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
             void (*notify)(cl_program, void*), void* data) {
  const bool verbose = options && std::strstr(options, "-cl-nv-verbose");
  if (verbose) verbose_program = program;
  return driver->clBuildProgram(program, count, devices, verbose ? "" : options, notify, data);
}

cl_command_queue create_queue(cl_context context, cl_device_id device, const cl_queue_properties* list,
                              cl_int* status) {
  return driver->clCreateCommandQueueWithProperties(context, device, list, status);
}

/// A vendor's functions: one that Claro knows, and one that it does not and that takes arguments from the stack.
void* extension_function(cl_platform_id platform, const char* name) {
  const auto sum = [](long a, long b, long c, long d, long e, long f, long g, long h, long i) {
    return a + b + c + d + e + f + g + h + i;
  };
  if (std::strcmp(name, "clEnqueueMemcpyINTEL") == 0) return reinterpret_cast<void*>(driver->clEnqueueSVMMemcpy);
  if (std::strcmp(name, "clEnqueueSumTEST") == 0) return reinterpret_cast<void*>(+sum);
  if (static int asked = 0; std::strcmp(name, "clCreateCommandQueueWithPropertiesKHR") == 0)  // as from two drivers
    return reinterpret_cast<void*>(asked++ % 2 ? create_queue : driver->clCreateCommandQueueWithProperties);
  return driver->clGetExtensionFunctionAddressForPlatform(platform, name);
}

}  // namespace

extern "C" {

[[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info name, size_t, void* value, size_t*) {
  if (name != CL_LAYER_API_VERSION || !value) return CL_INVALID_VALUE;
  *static_cast<cl_layer_api_version*>(value) = CL_LAYER_API_VERSION_100;
  return CL_SUCCESS;
}

[[gnu::visibility("default")]] cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* own_entries,
                                                  const cl_icd_dispatch** own) {
  static cl_icd_dispatch table{};
  driver = target;
#define QUERY(name) (table.name = query<&cl_icd_dispatch::name>)
  QUERY(clGetPlatformInfo), QUERY(clGetDeviceInfo), QUERY(clGetContextInfo), QUERY(clGetCommandQueueInfo);
  QUERY(clGetMemObjectInfo), QUERY(clGetImageInfo), QUERY(clGetProgramInfo), QUERY(clGetProgramBuildInfo);
  QUERY(clGetKernelInfo), QUERY(clGetKernelWorkGroupInfo), QUERY(clGetEventInfo), QUERY(clGetEventProfilingInfo);
  table.clBuildProgram = build;
  table.clGetExtensionFunctionAddressForPlatform = extension_function;
  *own_entries = std::min<cl_uint>(entries, sizeof table / sizeof(void*));
  *own = &table;
  return CL_SUCCESS;
}
}

#include "api/platform.h"

#include "abi/cpu_plan.h"
#include "abi/feature_table.h"
#include "api/checking.h"
#include "api/command_buffer.h"
#include "api/device_address.h"
#include "api/entry.h"
#include "api/launch.h"
#include "api/launch_site.h"
#include "api/loader_sorting.h"
#include "api/program.h"
#include "api/program_variables.h"
#include "api/query.h"
#include "api/unified_memory.h"
#include "devices/cpu/device.h"
#include "devices/cpu/workspace.h"
#include "devices/cuda/device.h"
#include "rules/platform.h"
#include "runtime/compile_queue.h"
#include "support/files.h"
#include "support/imposed_limits.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::api {
namespace {

std::vector<cl_name_version> platform_extensions() {
  std::vector<cl_name_version> extensions = versioned(abi::kCommonFeatures, true);
  extensions.push_back(name_version("cl_khr_icd", CL_MAKE_VERSION(1, 0, 0)));
  return extensions;
}

/// Null if the real GPUs are listed.
const char* reason_to_hide_gpus() {
  if (abi::checks_in_force() != abi::Checks::none)
    return "kernels are checked on the CPU alone, and CLARO_CHECK is set";
  if (imposed_limits()) return "`claro run --limits` runs a program on the CPU alone";
  return cpu::passes_for_gpu() ? "CLARO_AS puts the CPU in the place of a GPU" : nullptr;
}

const cuda::Survey& gpus() {
  if (!reason_to_hide_gpus()) return cuda::survey();
  static const auto& hidden = *new cuda::Survey{{}, reason_to_hide_gpus()};
  return hidden;
}

constexpr QueryRow<Platform> kPlatformQueries[] = {
    CLARO_ROW(CL_PLATFORM_PROFILE, Text, kProfile),
    CLARO_ROW(CL_PLATFORM_VERSION, Text, kVersion),
    CLARO_ROW(CL_PLATFORM_NUMERIC_VERSION, cl_version, kNumericVersion),
    CLARO_ROW(CL_PLATFORM_NAME, Text, "Claro"),
    CLARO_ROW(CL_PLATFORM_VENDOR, Text, runtime::kOwnVendor),
    CLARO_ROW(CL_PLATFORM_EXTENSIONS, Text, names_of(platform_extensions())),
    CLARO_ROW(CL_PLATFORM_EXTENSIONS_WITH_VERSION, ArrayOf<cl_name_version>, platform_extensions()),
    CLARO_ROW(CL_PLATFORM_HOST_TIMER_RESOLUTION, cl_ulong, 1),
    CLARO_ROW(CL_PLATFORM_ICD_SUFFIX_KHR, Text, "CLARO"),
    CLARO_ROW(abi::CL_PLATFORM_GPU_ABSENCE_CLARO, Text, gpus().absence),
};

/// The protocol of clGetPlatformIDs and clGetDeviceIDs.
template <class Handle>
void list_handles(cl_uint capacity, Handle* list, cl_uint* count, const auto& find) {
  if (count) *count = 0;
  const auto found = find();
  if (list) std::copy_n(found.begin(), std::min<size_t>(capacity, found.size()), list);
  if (count) *count = found.size();
}

void get_platform_ids(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  note_loader_start();
  list_handles(capacity, platforms, count, [] { return std::array{&Platform::get()}; });
}

void get_platform_info(cl_platform_id, cl_platform_info id, size_t size, void* value, size_t* size_out) {
  answer(kPlatformQueries, Platform::get(), id, {size, value, size_out});
}

void get_device_ids(cl_platform_id, cl_device_type type, cl_uint capacity, cl_device_id* devices, cl_uint* count) {
  if (!devices && (type == CL_DEVICE_TYPE_GPU || type == CL_DEVICE_TYPE_ALL) && is_loader_sorting()) {
    const cl_uint likely_gpus = reason_to_hide_gpus() ? 0 : cuda::likely_gpu_count();
    *count = likely_gpus + (type != CL_DEVICE_TYPE_GPU || cpu::passes_for_gpu());
    if (*count == 0) throw rules::device_not_found(type, CL_DEVICE_TYPE_CPU);
    return;
  }
  list_handles(capacity, devices, count, [&] { return Platform::devices_of_type(type); });
}

void* get_extension_function(const char* name) noexcept {
  const std::string_view wanted = name ? name : "";
  if (wanted == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(dispatch_table().clGetPlatformIDs);
  if (wanted == "clGetPlatformInfo")
    return reinterpret_cast<void*>(dispatch_table().clGetPlatformInfo);  // some loaders ask
  if (wanted == "clGetKernelSuggestedLocalWorkSizeKHR") return reinterpret_cast<void*>(suggested_size_extension());
  if (wanted == "clCreateProgramWithILKHR") return reinterpret_cast<void*>(create_with_il_extension());
  if (wanted == rules::kListenFunction) return reinterpret_cast<void*>(listen_to_refusals);
  if (wanted == abi::kObserveFunction) return reinterpret_cast<void*>(observe_launches);
  if (wanted == abi::kListenToFaultsFunction) return reinterpret_cast<void*>(listen_to_faults);
  if (wanted == abi::kLaunchSitesFunction) return reinterpret_cast<void*>(LaunchSite::set_hooks);
  if (wanted == abi::kRunningKernelFunction) return reinterpret_cast<void*>(cpu::Workspace::running_kernel);
  if (void* function = command_buffer_function(wanted)) return function;
  if (void* function = device_address_function(wanted)) return function;
  if (void* function = program_variable_function(wanted)) return function;
  return unified_memory_function(wanted);
}

void* get_extension_function_for_platform(cl_platform_id platform, const char* name) noexcept {
  return try_unwrap<Platform>(platform) ? get_extension_function(name) : nullptr;
}

}  // namespace

Platform& Platform::get() {
  static Platform& platform = *[] {
    runtime::Handle::dispatch_table = &api::dispatch_table();
    install_prefix();  // now, in case the library was loaded by a relative path and the host changes its folder
    if (settings::kExplain.get()) {
      for (const std::string& problem : settings::problems()) print_explanation(problem);
      if (const std::string plan = settings::kCpuPlan.get().value_or(""); !abi::CpuPlan::parse(plan))
        print_explanation(
            cat(settings::kCpuPlan.name, "=", plan, " is ignored: it takes a list like width=32,axis=1,tiles=0"));
    }
    return new Platform;
  }();
  return platform;
}

std::vector<runtime::Device*> Platform::devices_of_type(cl_device_type type) {
  get();  // objects need its table
  runtime::set_compiler_count(cpu::device().limits().compute_units);
  if (type == CL_DEVICE_TYPE_CPU && !cpu::passes_for_gpu()) return {&cpu::device()};  // without starting CUDA
  std::vector<runtime::Device*> all = gpus().devices, found;
  all.push_back(&cpu::device());
  cl_device_type available = 0;
  for (runtime::Device* device : all) {
    available |= device->type();
    if ((type & device->type()) || ((type & CL_DEVICE_TYPE_DEFAULT) && device == all.front())) found.push_back(device);
  }
  if (!found.empty()) return found;
  rules::Failure failure = rules::device_not_found(type, available);
  if (type & CL_DEVICE_TYPE_GPU) failure.what += ", because " + gpus().absence;
  if (type & CL_DEVICE_TYPE_CPU) failure.what += ", because CLARO_AS presents the CPU as a GPU";
  throw std::move(failure);
}

cl_name_version name_version(std::string_view name, cl_version version) {
  cl_name_version named{.version = version};
  name.copy(named.name, sizeof named.name - 1);
  return named;
}

std::vector<cl_name_version> versioned(std::span<const abi::Feature> features, bool extensions) {
  std::vector<cl_name_version> list;
  for (const abi::Feature& feature : features)
    if (feature.is_extension() == extensions) list.push_back(name_version(feature.name, feature.version()));
  return list;
}

std::string names_of(std::span<const cl_name_version> extensions) {
  std::vector<std::string_view> names;
  for (const cl_name_version& extension : extensions) names.emplace_back(extension.name);
  return join(names, " ");
}

void add_platform_calls(rules::Dispatch& table) {
  serve<call::clGetPlatformIDs, get_platform_ids>(table);
  serve<call::clGetPlatformInfo, get_platform_info>(table);
  serve<call::clGetDeviceIDs, get_device_ids>(table);
  table.clGetExtensionFunctionAddress = get_extension_function;
  table.clGetExtensionFunctionAddressForPlatform = get_extension_function_for_platform;
  // The compiler is never loaded into the process, so there is nothing to unload.
  table.clUnloadCompiler = [] { return CL_SUCCESS; };
  serve<call::clUnloadPlatformCompiler, kDoNothing>(table);
}

}  // namespace claro::api

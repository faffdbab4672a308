#include "layer/record/describe.h"

#include <CL/cl_ext.h>

#include <algorithm>
#include <mutex>

#include "layer/explain/private_context.h"
#include "layer/explain/vendor.h"
#include "layer/handle_map.h"
#include "layer/record/session.h"
#include "support/hash.h"
#include "support/text.h"
#include "trace/constants.h"
#include "trace/format.h"
#include "trace/json_writer.h"

namespace claro::layer {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;
constexpr cl_uint kAmdVendor = 0x1002;

struct ProgramState {
  const char* origin = "";
  std::optional<Digest> content;
  SpinLock lock;  ///< guards the binary that was last stored, and its device
  uint32_t stored_for = 0;
  Digest binary;
};

struct KernelNotes {
  std::atomic<uint64_t> described = 0;  ///< the ids of a device, in the upper half, and of the kernel on it
  std::vector<size_t> local_arguments;  ///< unguarded, since clSetKernelArg is not thread-safe either
};

constinit HandleMap<ProgramState, 10> programs;
constinit HandleMap<KernelNotes, 12> kernels;

std::string address_of(const void* handle) { return hex(reinterpret_cast<uintptr_t>(handle)); }

uint32_t define_as(RecordKind kind, auto& description) {
  return define(kind, [&](uint32_t id) {
    description.id = id;
    return trace::to_json(description);
  });
}

/// Passes an answer on, and lists the query if there is none.
template <class T>
std::optional<T> noted(std::optional<T> answer, cl_uint query, std::vector<std::string>& failed) {
  if (!answer) failed.emplace_back(trace::constant_name(query));
  return answer;
}

void identify_architecture(cl_device_id handle, trace::Device& device) {
  const auto number = [&](cl_uint query) {
    return noted(ask_device<cl_uint>(handle, query), query, device.failed_queries);
  };
  const auto type = noted(ask_device<cl_device_type>(handle, CL_DEVICE_TYPE), CL_DEVICE_TYPE, device.failed_queries);
  if (type.value_or(0) & CL_DEVICE_TYPE_CPU) {
    if (device.platform == trace::kClaroPlatform) device.model = trace::kCpuModel;
    return;
  }
  // A driver may tell the program's callback of a query that it refuses, so a vendor's are put only to its devices.
  const std::string extensions = ask_text(untraced.clGetDeviceInfo, handle, CL_DEVICE_EXTENSIONS);
  const auto has = [&](const char* extension) { return extensions.find(extension) != std::string::npos; };
  if (extensions.empty()) device.failed_queries.emplace_back("CL_DEVICE_EXTENSIONS");
  if (has("cl_nv_device_attribute_query") || (device.platform == trace::kClaroPlatform && type)) {
    device.model = trace::kNvidiaModel;
    const auto major = number(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV),
               minor = number(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
    if (major && minor) device.architecture = cat("sm_", *major, *minor);
  } else if (device.name.starts_with("gfx")) {  // the name has the stepping, which the queries lack
    device.model = trace::kAmdModel;
    device.architecture = device.name.substr(0, device.name.find_first_of(": "));
  } else if (number(CL_DEVICE_VENDOR_ID) == kAmdVendor) {
    device.model = trace::kAmdModel;
    if (!has("cl_amd_device_attribute_query")) return;
    const cl_uint major = number(CL_DEVICE_GFXIP_MAJOR_AMD).value_or(0);
    const auto minor = number(CL_DEVICE_GFXIP_MINOR_AMD);
    if (major != 0) device.architecture = cat("gfx", major, minor ? cat(*minor) : "");
  }
}

/// Empty if the driver does not give it.
std::string binary_of(cl_program program, cl_device_id device) {
  const auto devices = ask_list<cl_device_id>(untraced.clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  const auto sizes = ask_list<size_t>(untraced.clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  const size_t index = std::ranges::find(devices, device) - devices.begin();
  if (index >= devices.size() || sizes.size() != devices.size()) return {};
  std::vector<std::string> binaries(sizes.size());
  std::vector<char*> places;
  for (size_t each = 0; each < sizes.size(); ++each) {  // not every driver skips a null pointer
    binaries[each].resize(sizes[each]);
    places.push_back(binaries[each].data());
  }
  const cl_int status =
      untraced.clGetProgramInfo(program, CL_PROGRAM_BINARIES, std::span(places).size_bytes(), places.data(), nullptr);
  return status == CL_SUCCESS ? binaries[index] : "";
}

/// Leaves the binary for `claro trace` to examine, and returns its name. Empty if that fails.
std::string hand_over_binary(cl_kernel kernel, const DeviceNotes& device, std::vector<std::string>& failed) {
  const auto program =
      noted(ask<cl_program>(untraced.clGetKernelInfo, kernel, CL_KERNEL_PROGRAM), CL_KERNEL_PROGRAM, failed);
  if (!program) return {};
  ProgramState* state = programs.find(*program);
  if (state)
    if (const std::scoped_lock lock(state->lock); state->stored_for == device.id) return state->binary.hex();

  const std::string binary = binary_of(*program, device.handle);
  if (binary.empty()) {
    failed.emplace_back("CL_PROGRAM_BINARIES");
    return {};
  }
  const std::string options =
      ask_text(untraced.clGetProgramBuildInfo, *program, device.handle, CL_PROGRAM_BUILD_OPTIONS);
  const Digest digest = digest_of(cat(digest_of(binary).hex(), options));
  if (!store_binary(digest.hex(), binary) || !store_binary(digest.hex() + kOptionsSuffix, options)) return {};
  if (device.needs_source) store_binary(digest.hex() + kSourceSuffix, source_of(*program));
  if (state) {
    const std::scoped_lock lock(state->lock);
    state->stored_for = device.id;
    state->binary = digest;
  }
  return digest.hex();
}

uint32_t ask_about_kernel(cl_kernel handle, const DeviceNotes& device) {
  trace::Kernel kernel{.device = device.id, .name = kernel_name(handle)};
  const auto query = untraced.clGetKernelWorkGroupInfo;
  const auto size = [&](cl_uint name) {
    return noted(ask<uint64_t>(query, handle, device.handle, name), name, kernel.failed_queries);
  };
  if (kernel.name.empty()) kernel.name = "(unknown kernel)";
  kernel.max_group_size = size(CL_KERNEL_WORK_GROUP_SIZE);
  kernel.local_bytes = size(CL_KERNEL_LOCAL_MEM_SIZE);
  const auto required = ask<std::array<size_t, 3>>(query, handle, device.handle, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  kernel.fixed_group_size = required && required->front() != 0;
  if (device.binaries_tell_registers) kernel.binary = hand_over_binary(handle, device, kernel.failed_queries);
  return define_as(RecordKind::kernel, kernel);
}

}  // namespace

DeviceNotes describe_device(cl_device_id handle, abi::LaunchObserver observer) {
  trace::Device device{.handle = address_of(handle), .name = device_name(handle)};
  if (device.name.empty()) device.name = "(unknown device)";
  device.version = ask_text(untraced.clGetDeviceInfo, handle, CL_DEVICE_VERSION);
  device.driver_version = ask_text(untraced.clGetDeviceInfo, handle, CL_DRIVER_VERSION);
  device.compute_units = ask_device<cl_uint>(handle, CL_DEVICE_MAX_COMPUTE_UNITS).value_or(0);
  device.address_bits = ask_device<cl_uint>(handle, CL_DEVICE_ADDRESS_BITS).value_or(0);
  if (const auto platform =
          noted(ask_device<cl_platform_id>(handle, CL_DEVICE_PLATFORM), CL_DEVICE_PLATFORM, device.failed_queries)) {
    device.platform = ask_text(untraced.clGetPlatformInfo, *platform, CL_PLATFORM_NAME);
    device.platform_vendor = ask_text(untraced.clGetPlatformInfo, *platform, CL_PLATFORM_VENDOR);
    device.platform_version = ask_text(untraced.clGetPlatformInfo, *platform, CL_PLATFORM_VERSION);
    if (device.platform.empty()) device.failed_queries.emplace_back("CL_PLATFORM_NAME");
    if (device.platform == trace::kClaroPlatform)
      if (void* observe = untraced.clGetExtensionFunctionAddressForPlatform(*platform, abi::kObserveFunction))
        reinterpret_cast<abi::ObserveFunction>(observe)(observer);
  }
  identify_architecture(handle, device);
  const bool examined = session->wants_binaries && !device.model.empty() && device.platform != trace::kClaroPlatform;
  return {handle, define_as(RecordKind::device, device), examined, device.model == trace::kNvidiaModel};
}

uint32_t describe_queue(cl_command_queue handle, cl_context context, const DeviceNotes& device, bool out_of_order) {
  trace::Queue queue{0, device.id, address_of(handle), address_of(context), out_of_order};
  return define_as(RecordKind::queue, queue);
}

void note_program(cl_program program, const char* origin, std::span<const std::string_view> parts) {
  ProgramState* state = programs.find_or_add(program);
  if (!state) return;
  state->origin = origin;
  state->stored_for = 0;
  state->content.reset();
  if (!parts.empty()) state->content = digest_of(join(parts, ""));
}

void note_build(cl_program program, const char* options, const CallRecord& call) noexcept {
  on_the_side([&] {
    trace::Build build{.options = options ? options : "", .error = call.status};
    if (ProgramState* state = programs.find(program)) {
      build.origin = state->origin;
      if (state->content) build.content = state->content->hex();
      const std::scoped_lock lock(state->lock);
      state->stored_for = 0;
    }
    const BuildRecord record{{sizeof record, RecordKind::build, call.header.call}, call.start, call.end};
    write_record(record.header, trace::to_json(build));
  });
}

void note_kernel(cl_kernel kernel) noexcept {
  if (KernelNotes* notes = kernels.find_or_add(kernel)) {
    notes->described.store(0, kRelaxed);
    notes->local_arguments.clear();
  }
}

void note_local_argument(cl_kernel kernel, cl_uint index, size_t bytes) noexcept {
  KernelNotes* notes = kernels.find(kernel);
  if (!notes || (index < notes->local_arguments.size() && notes->local_arguments[index] == bytes)) return;
  notes->described.store(0, kRelaxed);
  on_the_side([&] {
    notes->local_arguments.resize(std::max<size_t>(notes->local_arguments.size(), index + 1));
    notes->local_arguments[index] = bytes;
  });
}

uint32_t describe_kernel(cl_kernel kernel, const DeviceNotes& device) noexcept {
  KernelNotes* notes = kernels.find(kernel);
  if (const uint64_t known = notes ? notes->described.load(std::memory_order_acquire) : 0;
      known != 0 && known >> 32 == device.id)
    return static_cast<uint32_t>(known);
  uint32_t id = 0;
  on_the_side([&] { id = ask_about_kernel(kernel, device); });
  if (notes) notes->described.store(uint64_t{device.id} << 32 | id, std::memory_order_release);
  return id;
}

}  // namespace claro::layer

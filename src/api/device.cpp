#include "abi/pipe.h"
#include "abi/targets.h"
#include "api/entry.h"
#include "api/image.h"
#include "api/platform.h"
#include "api/query.h"
#include "api/spirv_support.h"
#include "api/unified_memory.h"
#include "runtime/queue.h"
#include "support/imposed_limits.h"

namespace claro::api {
namespace {

using runtime::Device;
using Luid = std::array<cl_uchar, CL_LUID_SIZE_KHR>;
using DotAcceleration = cl_device_integer_dot_product_acceleration_properties_khr;

constexpr cl_device_fp_config kIeeeArithmetic =
    CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;

constexpr cl_device_atomic_capabilities kEveryOrderAndScope =
    CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_ORDER_SEQ_CST |
    CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP | CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;

// cl_ext_float_atomics, which Debian's headers lack.
#ifndef CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT
constexpr cl_device_info CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT = 0x4231,
                         CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT = 0x4232,
                         CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT = 0x4233;
#endif
/// Loads and stores, sums, and minima and maxima: in global memory, and from bit 16 on in local memory.
constexpr cl_bitfield kRealAtomics = 0b111 | 0b111 << 16;

/// Every NVIDIA GPU holds at least so many at once.
constexpr cl_uint kWarpsPerMultiprocessor = 32;

bool has(const Device& device, std::string_view feature) {
  return std::ranges::count(device.features(), feature, &abi::Feature::name) > 0;
}
bool has_double(const Device& device) { return has(device, "cl_khr_fp64"); }

cl_uint native_width(const Device& device, size_t element_bytes) {
  return std::clamp<size_t>(device.description().vector_bytes / element_bytes, 1, 16);
}

std::vector<cl_name_version> language_versions() {
  std::vector<cl_name_version> versions;
  versions.reserve(abi::kLanguageVersions.size());
  for (const cl_version version : abi::kLanguageVersions) versions.push_back(name_version("OpenCL C", version));
  return versions;
}

std::vector<cl_device_partition_property> ways_to_divide(const Device& device) {
  if (device.max_parts() == 0) return {0};
  std::vector<cl_device_partition_property> ways{CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS};
  if (device.affinity_domains()) ways.push_back(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN);
  return ways;
}

/// The same for devices of one model. It has over 16 bits, so that nobody looks it up among Intel's PCI ids.
cl_uint model_id(const Device& device) {
  return std::bit_cast<std::array<cl_uint, 4>>(runtime::uuid_from_name(device.description().name))[0] | 1U << 31;
}

constexpr QueryRow<Device> kDeviceQueries[] = {
    // Identity
    CLARO_ROW(CL_DEVICE_TYPE, cl_device_type, self.type()),
    CLARO_ROW(CL_DEVICE_NAME, Text, self.description().name),
    CLARO_ROW(CL_DEVICE_VENDOR, Text, self.description().vendor),
    CLARO_ROW(CL_DEVICE_VENDOR_ID, cl_uint, self.description().vendor_id),
    CLARO_ROW(CL_DEVICE_PLATFORM, cl_platform_id, Platform::get().handle()),
    // Programs key their own caches on this, and a binary that was built without checks lacks the source's text.
    CLARO_ROW(CL_DRIVER_VERSION, Text,
              abi::checks_in_force() == abi::Checks::none ? CLARO_VERSION : CLARO_VERSION " checking"),
    CLARO_ROW(CL_DEVICE_PROFILE, Text, kProfile),
    CLARO_ROW(CL_DEVICE_VERSION, Text, kVersion),
    CLARO_ROW(CL_DEVICE_NUMERIC_VERSION, cl_version, kNumericVersion),
    CLARO_ROW(CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, Text, "v0000-01-01-00"),  // none
    CLARO_ROW(CL_DEVICE_AVAILABLE, cl_bool, self.is_available()),
    CLARO_ROW(CL_DEVICE_REFERENCE_COUNT, cl_uint, self.parent() ? self.api_references() : 1),
    CLARO_ROW(CL_DEVICE_UUID_KHR, runtime::Uuid, self.description().uuid),
    CLARO_ROW(CL_DRIVER_UUID_KHR, runtime::Uuid, runtime::uuid_from_name(kVersion)),
    CLARO_ROW(CL_DEVICE_LUID_VALID_KHR, cl_bool, CL_FALSE),  // only Windows has them
    CLARO_ROW(CL_DEVICE_LUID_KHR, Luid, {}),
    CLARO_ROW(CL_DEVICE_NODE_MASK_KHR, cl_uint, 0),

    // Language
    CLARO_ROW(CL_DEVICE_COMPILER_AVAILABLE, cl_bool, CL_TRUE),
    CLARO_ROW(CL_DEVICE_LINKER_AVAILABLE, cl_bool, CL_TRUE),
    CLARO_ROW(CL_DEVICE_OPENCL_C_VERSION, Text, "OpenCL C 1.2 Claro"),
    CLARO_ROW(CL_DEVICE_OPENCL_C_ALL_VERSIONS, ArrayOf<cl_name_version>, language_versions()),
    // That of -cl-std=CLC++. The type has no room for 2021.
    CLARO_ROW(CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT, cl_version, CL_MAKE_VERSION(1, 0, 0)),
    CLARO_ROW(CL_DEVICE_OPENCL_C_FEATURES, ArrayOf<cl_name_version>, versioned(self.features(), false)),
    CLARO_ROW(CL_DEVICE_EXTENSIONS, Text, names_of(versioned(self.features(), true))),
    CLARO_ROW(CL_DEVICE_EXTENSIONS_WITH_VERSION, ArrayOf<cl_name_version>, versioned(self.features(), true)),
    CLARO_ROW(CL_DEVICE_SINGLE_FP_CONFIG, cl_device_fp_config, kIeeeArithmetic | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
    CLARO_ROW(CL_DEVICE_DOUBLE_FP_CONFIG, cl_device_fp_config, has_double(self) ? kIeeeArithmetic : 0),
    CLARO_ROW(CL_DEVICE_HALF_FP_CONFIG, cl_device_fp_config, kIeeeArithmetic),
    CLARO_ROW(CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR, cl_device_integer_dot_product_capabilities_khr,
              CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR | CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR),
    CLARO_ROW(CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR, DotAcceleration, {}),
    CLARO_ROW(CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR, DotAcceleration, {}),
    CLARO_ROW(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, cl_device_atomic_capabilities, kEveryOrderAndScope),
    CLARO_ROW(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, cl_device_atomic_capabilities,
              kEveryOrderAndScope | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM),
    CLARO_ROW(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, cl_bool, has(self, "__opencl_c_generic_address_space")),
    CLARO_ROW(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, cl_bool,
              has(self, "__opencl_c_work_group_collective_functions")),
    CLARO_ROW(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, size_t,
              std::min<cl_ulong>(abi::kMaxVariableBytes / 4, self.limits().allocation_bytes)),
    CLARO_ROW(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, size_t,
              std::min<cl_ulong>(abi::kMaxVariableBytes, self.limits().allocation_bytes)),
    CLARO_ROW(CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, cl_uint, 0),
    CLARO_ROW(CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, cl_uint, 0),
    CLARO_ROW(CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, cl_uint, 0),

    // Work-items are the vector lanes, so kernels are best written with scalars.
    CLARO_ROW(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, cl_uint, 1),
    CLARO_ROW(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, cl_uint, 1),
    CLARO_ROW(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, cl_uint, 1),
    CLARO_ROW(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, cl_uint, 1),
    CLARO_ROW(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, cl_uint, 1),
    CLARO_ROW(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, cl_uint, has_double(self)),
    CLARO_ROW(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, cl_uint, 1),
    CLARO_ROW(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, cl_uint, native_width(self, sizeof(cl_char))),
    CLARO_ROW(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, cl_uint, native_width(self, sizeof(cl_short))),
    CLARO_ROW(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, cl_uint, native_width(self, sizeof(cl_int))),
    CLARO_ROW(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, cl_uint, native_width(self, sizeof(cl_long))),
    CLARO_ROW(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, cl_uint, native_width(self, sizeof(cl_float))),
    CLARO_ROW(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, cl_uint,
              has_double(self) ? native_width(self, sizeof(cl_double)) : 0),
    CLARO_ROW(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, cl_uint, native_width(self, sizeof(cl_half))),

    // Execution
    CLARO_ROW(CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint, self.limits().compute_units),
    CLARO_ROW(CL_DEVICE_MAX_CLOCK_FREQUENCY, cl_uint, self.description().clock_mhz),
    CLARO_ROW(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, cl_uint, self.limits().item_sizes.size()),
    CLARO_ROW(CL_DEVICE_MAX_WORK_ITEM_SIZES, ArrayOf<size_t>, self.limits().item_sizes),
    CLARO_ROW(CL_DEVICE_MAX_WORK_GROUP_SIZE, size_t, self.limits().group_size),
    CLARO_ROW(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, size_t, self.description().group_size_multiple),
    CLARO_ROW(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, cl_bool, CL_TRUE),
    CLARO_ROW(CL_DEVICE_MAX_NUM_SUB_GROUPS, cl_uint, self.limits().group_size / self.limits().sub_group_size),
    CLARO_ROW(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, cl_bool, has(self, "cl_khr_subgroups")),
    CLARO_ROW(CL_DEVICE_SUB_GROUP_SIZES_INTEL, ArrayOf<size_t>,
              abi::target_named(self.target_name()).sub_group_sizes()),
    CLARO_ROW(CL_DEVICE_MAX_PARAMETER_SIZE, size_t, within_imposed(4096, &ImposedLimits::parameter_bytes)),
    CLARO_ROW(CL_DEVICE_PRINTF_BUFFER_SIZE, size_t, self.limits().printf_bytes),
    CLARO_ROW(CL_DEVICE_EXECUTION_CAPABILITIES, cl_device_exec_capabilities,
              CL_EXEC_KERNEL | (self.uses_host_memory() ? CL_EXEC_NATIVE_KERNEL : 0)),
    CLARO_ROW(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, cl_command_queue_properties, runtime::Queue::kSupportedFlags),
    CLARO_ROW(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, cl_device_device_enqueue_capabilities,
              CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT),
    CLARO_ROW(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, cl_command_queue_properties, runtime::Queue::kSupportedFlags),
    CLARO_ROW(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, cl_uint, runtime::DeviceQueue::kPreferredSize),
    CLARO_ROW(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, cl_uint, runtime::DeviceQueue::kMaxSize),
    CLARO_ROW(CL_DEVICE_MAX_ON_DEVICE_QUEUES, cl_uint, runtime::DeviceQueue::kMaxQueues),
    CLARO_ROW(CL_DEVICE_MAX_ON_DEVICE_EVENTS, cl_uint, runtime::DeviceQueue::kMaxEvents),
    CLARO_ROW(CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR, cl_bitfield,
              CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR | CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR |
                  CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR),
    CLARO_ROW(CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR, cl_bitfield, runtime::Queue::kSupportedFlags),
    CLARO_ROW(CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR, cl_bitfield, 0),
    CLARO_ROW(CL_DEVICE_PROFILING_TIMER_RESOLUTION, size_t, self.description().timer_nanoseconds),
    CLARO_ROW(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, cl_bool, CL_TRUE),

    // Memory
    CLARO_ROW(CL_DEVICE_ADDRESS_BITS, cl_uint, 64),
    CLARO_ROW(CL_DEVICE_ENDIAN_LITTLE, cl_bool, CL_TRUE),
    CLARO_ROW(CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong, self.limits().global_bytes),
    CLARO_ROW(CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong, self.limits().allocation_bytes),
    CLARO_ROW(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, cl_device_mem_cache_type, CL_READ_WRITE_CACHE),
    CLARO_ROW(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, cl_uint, self.description().cache_line_bytes),
    CLARO_ROW(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, cl_ulong, self.description().cache_bytes),
    CLARO_ROW(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, cl_ulong, self.limits().constant_bytes),
    CLARO_ROW(CL_DEVICE_MAX_CONSTANT_ARGS, cl_uint, within_imposed(64, &ImposedLimits::constant_arguments)),
    CLARO_ROW(CL_DEVICE_LOCAL_MEM_TYPE, cl_device_local_mem_type,
              self.type() == CL_DEVICE_TYPE_CPU ? CL_GLOBAL : CL_LOCAL),
    CLARO_ROW(CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong, self.limits().local_bytes),
    CLARO_ROW(CL_DEVICE_MEM_BASE_ADDR_ALIGN, cl_uint, 8 * abi::kMaxAlignment),
    CLARO_ROW(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, cl_uint, abi::kMaxAlignment),
    CLARO_ROW(CL_DEVICE_HOST_UNIFIED_MEMORY, cl_bool, self.description().shares_host_memory),
    CLARO_ROW(CL_DEVICE_ERROR_CORRECTION_SUPPORT, cl_bool, self.description().corrects_errors),
    CLARO_ROW(CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT, cl_bitfield, kRealAtomics),
    CLARO_ROW(CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, cl_bitfield, kRealAtomics),
    CLARO_ROW(CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT, cl_bitfield, 0),
    CLARO_ROW(CL_DEVICE_SVM_CAPABILITIES, cl_device_svm_capabilities, self.limits().svm),
    CLARO_ROW(CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, cl_bitfield, unified_memory_capabilities(self)),
    CLARO_ROW(CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL, cl_bitfield, unified_memory_capabilities(self)),
    CLARO_ROW(CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, cl_bitfield, unified_memory_capabilities(self)),
    CLARO_ROW(CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, cl_bitfield, unified_memory_capabilities(self)),
    CLARO_ROW(CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL, cl_bitfield,
              self.uses_host_memory() ? unified_memory_capabilities(self) : 0),
    CLARO_ROW(CL_DEVICE_PIPE_SUPPORT, cl_bool, CL_TRUE),
    CLARO_ROW(CL_DEVICE_MAX_PIPE_ARGS, cl_uint, 64),
    CLARO_ROW(CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, cl_uint, 8),
    CLARO_ROW(CL_DEVICE_PIPE_MAX_PACKET_SIZE, cl_uint, abi::kMaxPacketBytes),

    // Images, SPIR-V and built-in kernels
    CLARO_ROW(CL_DEVICE_IMAGE_SUPPORT, cl_bool, CL_TRUE),
    CLARO_ROW(CL_DEVICE_MAX_READ_IMAGE_ARGS, cl_uint, 128),
    CLARO_ROW(CL_DEVICE_MAX_WRITE_IMAGE_ARGS, cl_uint, 128),
    CLARO_ROW(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, cl_uint, 128),
    CLARO_ROW(CL_DEVICE_IMAGE2D_MAX_WIDTH, size_t, image_limit(CL_DEVICE_IMAGE2D_MAX_WIDTH)),
    CLARO_ROW(CL_DEVICE_IMAGE2D_MAX_HEIGHT, size_t, image_limit(CL_DEVICE_IMAGE2D_MAX_HEIGHT)),
    CLARO_ROW(CL_DEVICE_IMAGE3D_MAX_WIDTH, size_t, image_limit(CL_DEVICE_IMAGE3D_MAX_WIDTH)),
    CLARO_ROW(CL_DEVICE_IMAGE3D_MAX_HEIGHT, size_t, image_limit(CL_DEVICE_IMAGE3D_MAX_HEIGHT)),
    CLARO_ROW(CL_DEVICE_IMAGE3D_MAX_DEPTH, size_t, image_limit(CL_DEVICE_IMAGE3D_MAX_DEPTH)),
    CLARO_ROW(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, size_t, image_limit(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE)),
    CLARO_ROW(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, size_t, image_limit(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE)),
    CLARO_ROW(CL_DEVICE_IMAGE_PITCH_ALIGNMENT, cl_uint, 1),
    CLARO_ROW(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, cl_uint, 1),
    CLARO_ROW(CL_DEVICE_MAX_SAMPLERS, cl_uint, 128),
    CLARO_ROW(CL_DEVICE_IL_VERSION, Text, spirv_version_names()),
    CLARO_ROW(CL_DEVICE_ILS_WITH_VERSION, ArrayOf<cl_name_version>, spirv_versions()),
    CLARO_ROW(CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR, ArrayOf<const char*>, spirv_instruction_sets()),
    CLARO_ROW(CL_DEVICE_SPIRV_EXTENSIONS_KHR, ArrayOf<const char*>, spirv_extensions()),
    CLARO_ROW(CL_DEVICE_SPIRV_CAPABILITIES_KHR, ArrayOf<cl_uint>, spirv_capabilities()),
    CLARO_ROW(CL_DEVICE_BUILT_IN_KERNELS, Text, ""),
    CLARO_ROW(CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, ArrayOf<cl_name_version>, {}),

    // cl_intel_device_attribute_query. A compute unit passes for a sub-slice of one execution unit.
    CLARO_ROW(CL_DEVICE_IP_VERSION_INTEL, cl_version,
              CL_MAKE_VERSION(0, abi::target_named(self.target_name()).level, 0)),
    CLARO_ROW(CL_DEVICE_ID_INTEL, cl_uint, model_id(self)),
    CLARO_ROW(CL_DEVICE_NUM_SLICES_INTEL, cl_uint, 1),
    CLARO_ROW(CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL, cl_uint, self.limits().compute_units),
    CLARO_ROW(CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL, cl_uint, 1),
    CLARO_ROW(CL_DEVICE_NUM_THREADS_PER_EU_INTEL, cl_uint, self.uses_host_memory() ? 1 : kWarpsPerMultiprocessor),
    CLARO_ROW(CL_DEVICE_FEATURE_CAPABILITIES_INTEL, cl_device_feature_capabilities_intel, 0),

    // Sub-devices
    CLARO_ROW(CL_DEVICE_PARENT_DEVICE, cl_device_id, self.parent()),
    CLARO_ROW(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, cl_uint, self.max_parts()),
    CLARO_ROW(CL_DEVICE_PARTITION_PROPERTIES, ArrayOf<cl_device_partition_property>, ways_to_divide(self)),
    CLARO_ROW(CL_DEVICE_PARTITION_AFFINITY_DOMAIN, cl_device_affinity_domain, self.affinity_domains()),
    CLARO_ROW(CL_DEVICE_PARTITION_TYPE, ArrayOf<cl_device_partition_property>, self.partition_type),
};

// NVIDIA's driver answers these too, though no header names them.
constexpr cl_device_info CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV = 0x4007, CL_DEVICE_PCI_BUS_ID_NV = 0x4008,
                         CL_DEVICE_PCI_SLOT_ID_NV = 0x4009, CL_DEVICE_PCI_DOMAIN_ID_NV = 0x400A;

constexpr QueryRow<runtime::NvidiaAttributes> kNvidiaQueries[] = {
    CLARO_ROW(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, cl_uint, self.major),
    CLARO_ROW(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, cl_uint, self.minor),
    CLARO_ROW(CL_DEVICE_REGISTERS_PER_BLOCK_NV, cl_uint, self.registers_per_block),
    CLARO_ROW(CL_DEVICE_WARP_SIZE_NV, cl_uint, abi::kWarpSize),
    CLARO_ROW(CL_DEVICE_GPU_OVERLAP_NV, cl_bool, self.copy_engines > 0),
    CLARO_ROW(CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, cl_bool, self.has_time_limit),
    CLARO_ROW(CL_DEVICE_INTEGRATED_MEMORY_NV, cl_bool, self.is_integrated),
    CLARO_ROW(CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV, cl_uint, self.copy_engines),
    CLARO_ROW(CL_DEVICE_PCI_BUS_ID_NV, cl_uint, self.pci_bus),
    CLARO_ROW(CL_DEVICE_PCI_SLOT_ID_NV, cl_uint, self.pci_slot << 3),  // with the function, which is 0
    CLARO_ROW(CL_DEVICE_PCI_DOMAIN_ID_NV, cl_uint, self.pci_domain),
    CLARO_ROW(CL_DEVICE_PCI_BUS_INFO_KHR, cl_device_pci_bus_info_khr,
              {self.pci_domain, self.pci_bus, self.pci_slot, 0}),
};

void get_device_info(cl_device_id device, cl_device_info id, size_t size, void* value, size_t* size_out) {
  const auto& self = unwrap<Device>(device);
  if (std::ranges::count(kNvidiaQueries, id, &QueryRow<runtime::NvidiaAttributes>::id) > 0)
    if (const auto& nvidia = self.description().nvidia)
      return answer(kNvidiaQueries, *nvidia, id, {size, value, size_out});
  answer(kDeviceQueries, self, id, {size, value, size_out});
}

void get_device_and_host_timer(cl_device_id, cl_ulong* device_time, cl_ulong* host_time) {
  *device_time = *host_time = runtime::timestamp();
}

void get_host_timer(cl_device_id, cl_ulong* host_time) { *host_time = runtime::timestamp(); }

}  // namespace

void add_device_calls(rules::Dispatch& table) {
  serve<call::clGetDeviceInfo, get_device_info>(table);
  serve<call::clGetDeviceAndHostTimer, get_device_and_host_timer>(table);
  serve<call::clGetHostTimer, get_host_timer>(table);
}

}  // namespace claro::api

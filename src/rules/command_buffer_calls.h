#pragma once

// cl_khr_command_buffer 0.9.8. Debian's headers have a form whose commands take no properties, and later ones hide the
// extension. These types hide theirs within namespace claro::rules.

#include <CL/cl_ext.h>

#include <string_view>

#include "rules/ask.h"

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): the specification's names
using cl_command_buffer_khr = struct _cl_command_buffer_khr*;
using cl_mutable_command_khr = struct _cl_mutable_command_khr*;
using cl_sync_point_khr = cl_uint;

#ifndef CL_INVALID_COMMAND_BUFFER_KHR
constexpr cl_int CL_INVALID_COMMAND_BUFFER_KHR = -1138, CL_INVALID_SYNC_POINT_WAIT_LIST_KHR = -1139,
                 CL_INCOMPATIBLE_COMMAND_QUEUE_KHR = -1140;
constexpr cl_uint CL_COMMAND_BUFFER_FLAGS_KHR = 0x1293, CL_COMMAND_BUFFER_QUEUES_KHR = 0x1294,
                  CL_COMMAND_BUFFER_NUM_QUEUES_KHR = 0x1295, CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR = 0x1296,
                  CL_COMMAND_BUFFER_STATE_KHR = 0x1297, CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR = 0x1298,
                  CL_COMMAND_COMMAND_BUFFER_KHR = 0x12A8, CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR = 0x12A9,
                  CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR = 0x12AA;
constexpr cl_uint CL_COMMAND_BUFFER_STATE_RECORDING_KHR = 0, CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR = 1;
constexpr cl_bitfield CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR = 1 << 0,
                      CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR = 1 << 1,
                      CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR = 1 << 2,
                      CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR = 1 << 0;
#endif
#ifndef CL_COMMAND_BUFFER_CONTEXT_KHR
constexpr cl_uint CL_COMMAND_BUFFER_CONTEXT_KHR = 0x1299;
#endif
#ifndef CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR
constexpr cl_uint CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR = 0x129A;
#endif

namespace claro::rules {

using clCreateCommandBufferKHR_fn = cl_command_buffer_khr (*)(cl_uint, const cl_command_queue*, const cl_properties*,
                                                              cl_int*);
using clRetainCommandBufferKHR_fn = cl_int (*)(cl_command_buffer_khr);
using clReleaseCommandBufferKHR_fn = cl_int (*)(cl_command_buffer_khr);
using clFinalizeCommandBufferKHR_fn = cl_int (*)(cl_command_buffer_khr);
using clGetCommandBufferInfoKHR_fn = cl_int (*)(cl_command_buffer_khr, cl_uint, size_t, void*, size_t*);
/// The specification's list of queues is not const, though it is only read.
using clEnqueueCommandBufferKHR_fn = cl_int (*)(cl_uint, const cl_command_queue*, cl_command_buffer_khr, cl_uint,
                                                const cl_event*, cl_event*);

/// `Own` are the parameters that the command has in common with its clEnqueue* call.
template <class... Own>
using RecordingCall = cl_int (*)(cl_command_buffer_khr, cl_command_queue, const cl_properties*, Own..., cl_uint,
                                 const cl_sync_point_khr*, cl_sync_point_khr*, cl_mutable_command_khr*);

using clCommandBarrierWithWaitListKHR_fn = RecordingCall<>;
using clCommandCopyBufferKHR_fn = RecordingCall<cl_mem, cl_mem, size_t, size_t, size_t>;
using clCommandCopyBufferRectKHR_fn =
    RecordingCall<cl_mem, cl_mem, const size_t*, const size_t*, const size_t*, size_t, size_t, size_t, size_t>;
using clCommandCopyBufferToImageKHR_fn = RecordingCall<cl_mem, cl_mem, size_t, const size_t*, const size_t*>;
using clCommandCopyImageKHR_fn = RecordingCall<cl_mem, cl_mem, const size_t*, const size_t*, const size_t*>;
using clCommandCopyImageToBufferKHR_fn = RecordingCall<cl_mem, cl_mem, const size_t*, const size_t*, size_t>;
using clCommandFillBufferKHR_fn = RecordingCall<cl_mem, const void*, size_t, size_t, size_t>;
using clCommandFillImageKHR_fn = RecordingCall<cl_mem, const void*, const size_t*, const size_t*>;
using clCommandNDRangeKernelKHR_fn = RecordingCall<cl_kernel, cl_uint, const size_t*, const size_t*, const size_t*>;
using clCommandSVMMemcpyKHR_fn = RecordingCall<void*, const void*, size_t>;
using clCommandSVMMemFillKHR_fn = RecordingCall<void*, const void*, size_t, size_t>;
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)

/// Whether the device has the extension, and its calls have these parameters. `query` is clGetDeviceInfo.
bool has_command_buffers(auto query, cl_device_id device) {
  return std::ranges::any_of(ask_list<cl_name_version>(query, device, CL_DEVICE_EXTENSIONS_WITH_VERSION),
                             [](const cl_name_version& extension) {
                               return std::string_view(extension.name) == "cl_khr_command_buffer" &&
                                      extension.version >= CL_MAKE_VERSION(0, 9, 5);
                             });
}

}  // namespace claro::rules

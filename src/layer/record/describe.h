#pragma once

// Asks the driver what a trace needs to know of devices, queues, programs and kernels. A query that fails leaves one
// fact unknown.

#include <CL/cl.h>

#include <span>
#include <string_view>

#include "layer/trace_protocol.h"

namespace claro::layer {

struct DeviceNotes {
  cl_device_id handle = nullptr;
  uint32_t id = 0;
  bool binaries_tell_registers = false, needs_source = false;
};

/// Also asks Claro's driver, if the device is one of its own, to call `observer`.
DeviceNotes describe_device(cl_device_id device, abi::LaunchObserver observer);
uint32_t describe_queue(cl_command_queue queue, cl_context context, const DeviceNotes& device, bool out_of_order);

/// `origin` is static text. `parts` are what the program is made of.
void note_program(cl_program program, const char* origin, std::span<const std::string_view> parts);
void note_build(cl_program program, const char* options, const CallRecord& call) noexcept;

void note_kernel(cl_kernel kernel) noexcept;
void note_local_argument(cl_kernel kernel, cl_uint index, size_t bytes) noexcept;
/// The id of a kernel that has just been launched. It asks the driver only if something has changed.
uint32_t describe_kernel(cl_kernel kernel, const DeviceNotes& device) noexcept;

}  // namespace claro::layer

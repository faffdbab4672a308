#pragma once

// What Debian's OpenCL headers lack of the extensions for device addresses and for program-scope variables.

#include <CL/cl_ext.h>

// NOLINTBEGIN(readability-identifier-naming): the extensions name these.
using cl_mem_device_address_ext = cl_ulong;
constexpr cl_mem_properties CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT = 0x5000;
constexpr cl_mem_info CL_MEM_DEVICE_ADDRESS_EXT = 0x5001;
constexpr cl_kernel_exec_info CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT = 0x5002;
using clSetKernelArgDevicePointerEXT_fn = cl_int (*)(cl_kernel, cl_uint, cl_mem_device_address_ext);

constexpr cl_command_type CL_COMMAND_READ_GLOBAL_VARIABLE_INTEL = 0x418E,
                          CL_COMMAND_WRITE_GLOBAL_VARIABLE_INTEL = 0x418F;
using clGetDeviceGlobalVariablePointerINTEL_fn = cl_int (*)(cl_device_id, cl_program, const char*, size_t*, void**);
using clEnqueueReadGlobalVariableINTEL_fn = cl_int (*)(cl_command_queue, cl_program, const char*, cl_bool, size_t,
                                                       size_t, void*, cl_uint, const cl_event*, cl_event*);
using clEnqueueWriteGlobalVariableINTEL_fn = cl_int (*)(cl_command_queue, cl_program, const char*, cl_bool, size_t,
                                                        size_t, const void*, cl_uint, const cl_event*, cl_event*);
// NOLINTEND(readability-identifier-naming)

#pragma once

// Each file of entry points keeps its functions to itself, and puts them in their slots of the loader's table.

#include <CL/cl_icd.h>

namespace claro::api {

void add_platform_calls(cl_icd_dispatch& table);
void add_device_calls(cl_icd_dispatch& table);
void add_partition_calls(cl_icd_dispatch& table);
void add_context_calls(cl_icd_dispatch& table);
void add_queue_calls(cl_icd_dispatch& table);
void add_buffer_calls(cl_icd_dispatch& table);
void add_image_calls(cl_icd_dispatch& table);
void add_transfer_calls(cl_icd_dispatch& table);
void add_program_calls(cl_icd_dispatch& table);
void add_build_calls(cl_icd_dispatch& table);
void add_kernel_calls(cl_icd_dispatch& table);
void add_launch_calls(cl_icd_dispatch& table);
void add_sub_group_calls(cl_icd_dispatch& table);
void add_shared_memory_calls(cl_icd_dispatch& table);
void add_event_calls(cl_icd_dispatch& table);
void add_absent_calls(cl_icd_dispatch& table);

/// Filled on first use.
const cl_icd_dispatch& dispatch_table();

}  // namespace claro::api

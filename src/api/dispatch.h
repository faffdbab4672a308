#pragma once

// Each file of entry points keeps its functions to itself, and puts them in their slots of the loader's table.

#include "rules/api_calls.h"

namespace claro::api {

void add_platform_calls(rules::Dispatch& table);
void add_device_calls(rules::Dispatch& table);
void add_partition_calls(rules::Dispatch& table);
void add_context_calls(rules::Dispatch& table);
void add_queue_calls(rules::Dispatch& table);
void add_buffer_calls(rules::Dispatch& table);
void add_image_calls(rules::Dispatch& table);
void add_transfer_calls(rules::Dispatch& table);
void add_program_calls(rules::Dispatch& table);
void add_build_calls(rules::Dispatch& table);
void add_kernel_calls(rules::Dispatch& table);
void add_launch_calls(rules::Dispatch& table);
void add_sub_group_calls(rules::Dispatch& table);
void add_shared_memory_calls(rules::Dispatch& table);
void add_event_calls(rules::Dispatch& table);
void add_absent_calls(rules::Dispatch& table);

/// Filled on first use.
const rules::Dispatch& dispatch_table();

}  // namespace claro::api

#pragma once

#include "api/enqueue.h"
#include "api/transfer.h"

namespace claro::api {

/// The copy that SVM and unified shared memory have in common.
template <cl_command_type Type>
void enqueue_memory_copy(cl_command_queue queue, cl_bool blocking, void* to, const void* from, size_t size,
                         cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  const NewCommand command(queue, Type, {wait_count, wait_list, event});
  command.work() = copy_memory(to, from, size);
  command.submit(blocking);
}

}  // namespace claro::api

#pragma once

// Every reason for which a call is refused. The ids are public: they may be added to, and never changed.

#include <array>
#include <string_view>

#include "rules/command_buffer_calls.h"

namespace claro::rules {

/// Who can find that a rule is broken.
enum class Finder { driver_or_layer, layer, host_check, check };

struct Rule {
  std::string_view id;
  cl_int code;  ///< CL_SUCCESS if the rule has none of its own
  std::string_view summary;
  Finder finder = Finder::driver_or_layer;
};

inline constexpr auto kCatalogue = std::to_array<Rule>({
    // Handles
    {"platform-invalid", CL_INVALID_PLATFORM, "The handle is not a platform."},
    {"device-invalid", CL_INVALID_DEVICE, "The handle is not a device."},
    {"context-invalid", CL_INVALID_CONTEXT, "The handle is not a live context."},
    {"queue-invalid", CL_INVALID_COMMAND_QUEUE, "The handle is not a live command queue."},
    {"memory-invalid", CL_INVALID_MEM_OBJECT, "The handle is not a live memory object."},
    {"image-invalid", CL_INVALID_MEM_OBJECT, "The handle is not a live image."},
    {"pipe-invalid", CL_INVALID_MEM_OBJECT, "The handle is not a live pipe."},
    {"sampler-invalid", CL_INVALID_SAMPLER, "The handle is not a live sampler."},
    {"program-invalid", CL_INVALID_PROGRAM, "The handle is not a live program."},
    {"kernel-invalid", CL_INVALID_KERNEL, "The handle is not a live kernel."},
    {"event-invalid", CL_INVALID_EVENT, "The handle is not a live event."},
    {"context-mismatch", CL_INVALID_CONTEXT, "Objects that are used together belong to different contexts."},
    {"device-not-listed", CL_INVALID_DEVICE, "The device is not one of the context's or the program's."},

    // Parameters of any call
    {"pointer-null", CL_INVALID_VALUE, "A pointer that is required is NULL."},
    {"list-empty", CL_INVALID_VALUE, "A list that is required is NULL or has no elements."},
    {"list-mismatch", CL_INVALID_VALUE, "A list and its count disagree on whether there is a list."},
    {"output-too-small", CL_INVALID_VALUE, "An output list has too little room."},
    {"output-missing", CL_INVALID_VALUE, "Neither a list nor its length is asked for."},
    {"callback-data-alone", CL_INVALID_VALUE, "There is user data and no callback."},
    {"flags-unknown", CL_INVALID_VALUE, "A bit field has bits that mean nothing."},
    {"flags-conflict", CL_INVALID_VALUE, "A bit field has flags that exclude each other."},
    {"query-unknown", CL_INVALID_VALUE, "The object has no such property."},
    {"query-too-small", CL_INVALID_VALUE, "The answer does not fit in the space given."},
    {"feature-absent", CL_INVALID_OPERATION, "The call needs an optional feature that the device lacks."},
    {"host-out-of-memory", CL_OUT_OF_HOST_MEMORY, "The driver could not allocate host memory."},
    {"device-failed", CL_OUT_OF_RESOURCES, "The device could not carry out a valid request."},

    // Devices, contexts and queues
    {"device-type-invalid", CL_INVALID_DEVICE_TYPE, "The value is not a device type."},
    {"device-not-found", CL_DEVICE_NOT_FOUND, "The platform has no device of that type."},
    {"device-not-available", CL_DEVICE_NOT_AVAILABLE, "A context is asked for a device that cannot be used now."},
    {"device-not-divisible", CL_INVALID_VALUE, "The device cannot be partitioned in that way."},
    {"partition-count", CL_INVALID_DEVICE_PARTITION_COUNT,
     "Sub-devices are to have more compute units than there are."},
    {"partition-too-coarse", CL_DEVICE_PARTITION_FAILED, "One equal part would be the whole device."},
    {"property-invalid", CL_INVALID_PROPERTY, "A property is unknown, is repeated or has a bad value."},
    {"queue-property-invalid", CL_INVALID_VALUE, "A queue property is unknown, is repeated or lacks another."},
    {"queue-property-unsupported", CL_INVALID_QUEUE_PROPERTIES, "The device does not offer that kind of queue."},
    {"queue-not-on-device", CL_INVALID_COMMAND_QUEUE, "The call needs a device queue."},

    // Buffers
    {"buffer-empty", CL_INVALID_BUFFER_SIZE, "A buffer's size is zero."},
    {"buffer-too-large", CL_INVALID_BUFFER_SIZE, "A buffer is larger than any device of the context allows."},
    {"buffer-host-pointer", CL_INVALID_HOST_PTR, "The host pointer does not agree with the flags."},
    {"buffer-allocation-failed", CL_MEM_OBJECT_ALLOCATION_FAILURE, "There is no memory for the buffer."},
    {"buffer-without-address", CL_INVALID_OPERATION, "The buffer was not created to have a device address."},
    {"sub-buffer-nested", CL_INVALID_MEM_OBJECT, "A sub-buffer's parent is itself a sub-buffer."},
    {"sub-buffer-type", CL_INVALID_VALUE, "The way to create a sub-buffer is unknown."},
    {"sub-buffer-flags", CL_INVALID_VALUE, "A sub-buffer's flags ask for what its parent does not allow."},
    {"sub-buffer-misaligned", CL_MISALIGNED_SUB_BUFFER_OFFSET, "A sub-buffer's origin is not aligned."},
    {"range-out-of-bounds", CL_INVALID_VALUE, "An offset and size reach past the end of a buffer."},
    {"region-empty", CL_INVALID_VALUE, "A region has a size of zero."},
    {"region-pitch", CL_INVALID_VALUE, "A row or slice pitch does not suit the region."},
    {"host-access-denied", CL_INVALID_OPERATION, "The buffer's flags forbid this access from the host."},
    {"copy-pitches-differ", CL_INVALID_VALUE, "A copy within one buffer has two different pitches."},
    {"copy-overlap", CL_MEM_COPY_OVERLAP, "A copy's source and destination overlap."},
    {"fill-pattern", CL_INVALID_VALUE, "A fill's pattern has a bad size, or does not tile the range."},
    {"unmap-not-mapped", CL_INVALID_VALUE, "The pointer is not a current mapping of the memory object."},
    {"image-type-unknown", CL_INVALID_VALUE, "The value is not a type of image."},

    // Programs
    {"binary-invalid", CL_INVALID_BINARY, "A program binary is damaged, or is not this driver's."},
    {"il-invalid", CL_INVALID_VALUE, "The code is not SPIR-V that the devices take, or is damaged."},
    {"program-without-il", CL_INVALID_PROGRAM,
     "A program that was not made from SPIR-V is given a specialization constant."},
    {"specialization-id", CL_INVALID_SPEC_ID, "The module has no specialization constant with that id."},
    {"specialization-size", CL_INVALID_VALUE, "The size is not that of the specialization constant."},
    {"built-in-kernel-unknown", CL_INVALID_VALUE, "The device has no built-in kernel of that name."},
    {"program-busy", CL_INVALID_OPERATION, "Another build of the program has not finished."},
    {"program-has-kernels", CL_INVALID_OPERATION, "A program that has kernels is built again."},
    {"program-without-source", CL_INVALID_OPERATION, "The program has nothing that this call can work from."},
    {"build-options", CL_INVALID_BUILD_OPTIONS, "An option of clBuildProgram is not valid."},
    {"compile-options", CL_INVALID_COMPILER_OPTIONS, "An option of clCompileProgram is not valid."},
    {"link-options", CL_INVALID_LINKER_OPTIONS, "An option of clLinkProgram is not valid."},
    {"build-failed", CL_BUILD_PROGRAM_FAILURE, "The program did not build."},
    {"compile-failed", CL_COMPILE_PROGRAM_FAILURE, "The program did not compile."},
    {"link-failed", CL_LINK_PROGRAM_FAILURE, "The programs did not link."},
    {"link-input-not-compiled", CL_INVALID_OPERATION, "An input of a link is not a compiled object or a library."},
    {"program-not-built", CL_INVALID_PROGRAM_EXECUTABLE, "The program has no executable for the device."},
    {"variable-unknown", CL_INVALID_ARG_VALUE, "The program has no variable of that name for the host."},

    // Kernels and launches
    {"kernel-name-unknown", CL_INVALID_KERNEL_NAME, "The program has no kernel of that name."},
    {"kernel-definitions-differ", CL_INVALID_KERNEL_DEFINITION, "A kernel's signature differs between devices."},
    {"argument-index", CL_INVALID_ARG_INDEX, "The kernel has no argument of that index."},
    {"argument-size", CL_INVALID_ARG_SIZE, "An argument's size does not match its type."},
    {"argument-value", CL_INVALID_ARG_VALUE, "An argument's value is NULL where it must not be, or the reverse."},
    {"argument-not-memory", CL_INVALID_MEM_OBJECT, "A pointer argument is not a live buffer of the kernel's context."},
    {"sub-group-input", CL_INVALID_VALUE, "The input of a sub-group query is missing or of the wrong size."},
    {"launch-argument-unset", CL_INVALID_KERNEL_ARGS, "An argument has not been set."},
    {"launch-argument-released", CL_INVALID_KERNEL_ARGS, "An argument's buffer was released before the launch."},
    {"launch-dimensions", CL_INVALID_WORK_DIMENSION, "The number of dimensions is not 1, 2 or 3."},
    {"launch-too-large", CL_INVALID_GLOBAL_WORK_SIZE, "The range has more work-items than can be counted."},
    {"launch-offset-overflow", CL_INVALID_GLOBAL_OFFSET, "A global offset plus the global size overflows."},
    {"launch-local-zero", CL_INVALID_WORK_GROUP_SIZE, "A local size is zero."},
    {"launch-required-size", CL_INVALID_WORK_GROUP_SIZE, "The local size is not the kernel's reqd_work_group_size."},
    {"launch-item-limit", CL_INVALID_WORK_ITEM_SIZE, "A local size is over the device's limit for its dimension."},
    {"launch-device-group-limit", CL_INVALID_WORK_GROUP_SIZE, "The work-group is over the device's limit."},
    {"launch-kernel-group-limit", CL_INVALID_WORK_GROUP_SIZE, "The work-group is over the kernel's own limit."},
    {"launch-not-divisible", CL_INVALID_WORK_GROUP_SIZE, "The local size does not divide the global size."},
    {"launch-local-memory", CL_OUT_OF_RESOURCES, "The kernel needs more local memory than the device has."},
    {"range-empty", CL_INVALID_GLOBAL_WORK_SIZE, "The call or the driver needs a range that has work-items."},
    {"native-kernel-place", CL_INVALID_VALUE, "A native kernel's buffer is said to lie outside its arguments."},

    // Events
    {"wait-list-invalid", CL_INVALID_EVENT_WAIT_LIST, "A wait list disagrees with its count, or holds a non-event."},
    {"wait-event-failed", CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "An event that was waited for has failed."},
    {"event-not-user", CL_INVALID_EVENT, "The call needs a user event."},
    {"event-status-invalid", CL_INVALID_VALUE, "The execution status is not one that the call accepts."},
    {"event-status-repeated", CL_INVALID_OPERATION, "A user event's status is set a second time."},
    {"profiling-unavailable", CL_PROFILING_INFO_NOT_AVAILABLE, "The event has no profiling times."},

    // Pipes and shared virtual memory
    {"pipe-size", CL_INVALID_PIPE_SIZE, "A pipe's packet size or count is zero, or too large."},
    {"pipe-options", CL_INVALID_VALUE, "A pipe is given flags or properties that pipes do not have."},
    {"svm-allocation", CL_SUCCESS, "The arguments of a call that allocates or frees shared memory are not allowed."},
    {"svm-range", CL_INVALID_VALUE, "A command reaches past the end of an SVM or USM allocation."},
    {"execution-info", CL_INVALID_VALUE, "The name or value given to clSetKernelExecInfo is not valid."},
    {"usm-alignment", CL_INVALID_VALUE, "The alignment of a USM allocation is not a power of two."},
    {"usm-not-allocated", CL_INVALID_VALUE, "The pointer to free is not the start of a live USM allocation."},
    {"usm-out-of-reach", CL_INVALID_OPERATION, "A device allocation is used where only its own device could reach it."},

    // Command buffers
    {"command-buffer-invalid", CL_INVALID_COMMAND_BUFFER_KHR, "The handle is not a live command buffer."},
    {"command-buffer-queue-count", CL_INVALID_VALUE, "A command buffer is given other than one queue."},
    {"command-buffer-property", CL_INVALID_VALUE, "A property of a command buffer or of its command is not valid."},
    {"command-buffer-state", CL_INVALID_OPERATION,
     "A command buffer is changed after it is finalized, or enqueued before."},
    {"command-buffer-device", CL_INVALID_DEVICE, "A command buffer is enqueued for another device than its own."},
    {"command-queue-named", CL_INVALID_COMMAND_QUEUE, "A command that is recorded names a queue."},
    {"command-not-mutable", CL_INVALID_VALUE, "A handle is asked for a command that cannot be changed."},
    {"sync-point-invalid", CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
     "A list of sync points disagrees with its count, or holds another value."},

    // Device-side enqueue
    {"queue-not-on-host", CL_INVALID_COMMAND_QUEUE, "The call needs a host queue."},
    {"device-queue-size", CL_INVALID_VALUE, "A device queue is larger than the device allows."},
    {"argument-not-device-queue", CL_INVALID_DEVICE_QUEUE, "A queue_t argument is not a device queue."},
    {"default-queue-missing", CL_SUCCESS, "A kernel needs a default device queue, and there is none."},
    {"device-queue-full", CL_SUCCESS, "A kernel has run out of room in a device queue, or of events."},
    {"child-launch-invalid", CL_SUCCESS, "A kernel enqueues with a bad range, wait list or size of local memory."},

    // Images and samplers
    {"image-format-invalid", CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "A channel order and type do not make a format."},
    {"image-format-unsupported", CL_IMAGE_FORMAT_NOT_SUPPORTED, "The device lacks that format for that use."},
    {"image-descriptor", CL_INVALID_IMAGE_DESCRIPTOR, "An image's type or pitches are not valid."},
    {"image-size", CL_INVALID_IMAGE_SIZE, "An image's extent is zero, or over the device's limit."},
    {"image-region", CL_INVALID_VALUE, "An origin and region reach outside an image."},
    {"image-formats-differ", CL_IMAGE_FORMAT_MISMATCH, "A copy is between images of two formats."},
    {"sampler-property", CL_INVALID_VALUE, "A sampler's modes are unknown, or do not go together."},
    {"argument-not-sampler", CL_INVALID_SAMPLER, "A sampler_t argument is not a live sampler."},
    {"argument-image-access", CL_INVALID_ARG_VALUE, "An image's flags forbid what the kernel does with it."},

    // What `claro run --compare` and `--nan` find
    {"results-differ", CL_SUCCESS, "A launch gives other results on a second device.", Finder::check},
    {"result-not-finite", CL_SUCCESS, "A launch makes a NaN or an infinity from finite inputs.", Finder::check},

    // What only other vendors' drivers refuse
    {"argument-info-absent", CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "The driver has not kept the arguments' names.",
     Finder::layer},
    {"command-buffer-queue-unsuited", CL_INCOMPATIBLE_COMMAND_QUEUE_KHR,
     "The device's command buffers do not work with that kind of queue.", Finder::layer},

    // What only a view of the whole run shows
    {"platform-not-found", CL_PLATFORM_NOT_FOUND_KHR, "The loader has found no driver.", Finder::layer},
    {"launch-limit-false", CL_INVALID_WORK_GROUP_SIZE, "The driver refuses a work-group that its own limits allow.",
     Finder::layer},
    {"used-after-release", CL_SUCCESS, "An object is used after its last release.", Finder::layer},
    {"object-leaked", CL_SUCCESS, "An object is never released.", Finder::layer},
    {"driver-refused", CL_SUCCESS, "A call failed that breaks none of the other rules.", Finder::layer},

    // Mistakes of the host that make no call fail
    {"command-race", CL_SUCCESS, "Two commands touch the same memory, one writes, and nothing orders them.",
     Finder::host_check},
    {"pending-source-changed", CL_SUCCESS, "The host changes the source of a transfer that it has not waited for.",
     Finder::host_check},
    {"pending-memory-freed", CL_SUCCESS, "The host frees memory of a command that it has not waited for.",
     Finder::host_check},
    {"pending-result-used", CL_SUCCESS, "The host uses the result of a read or map that it has not waited for.",
     Finder::host_check},
    {"pending-result-abandoned", CL_SUCCESS, "The program ends without ever waiting for a read.", Finder::host_check},
    {"used-after-unmap", CL_SUCCESS, "The host uses the pointer of a mapping that it has unmapped.",
     Finder::host_check},

    // What `claro run --check` finds
    {"kernel-out-of-bounds", CL_SUCCESS, "A kernel reads or writes outside a buffer, an allocation or an array.",
     Finder::check},
    {"kernel-null-pointer", CL_SUCCESS, "A kernel reads or writes through a null pointer.", Finder::check},
    {"kernel-use-after-free", CL_SUCCESS, "A kernel reads or writes an SVM or USM allocation that has been freed.",
     Finder::check},
    {"command-use-after-free", CL_INVALID_VALUE, "A command is given an SVM or USM allocation that has been freed.",
     Finder::check},
    {"kernel-read-only", CL_SUCCESS, "A kernel writes to read-only memory.", Finder::check},
    {"kernel-image-range", CL_SUCCESS, "A kernel writes outside an image.", Finder::check},
    {"kernel-barrier-divergence", CL_SUCCESS, "Only part of a group reaches a barrier or a work-group function.",
     Finder::check},
    {"kernel-local-race", CL_SUCCESS, "Two work-items race on local memory.", Finder::check},
    {"kernel-local-unwritten", CL_SUCCESS, "A kernel uses local memory that its group has not written.", Finder::check},
    {"kernel-global-race", CL_SUCCESS, "Two work-items of one launch race on global memory.", Finder::check},
    {"kernel-global-unwritten", CL_SUCCESS, "A kernel uses global memory that nothing has written.", Finder::check},
    {"kernel-private-unwritten", CL_SUCCESS, "A kernel uses a private variable that it has not set.", Finder::check},
    {"kernel-write-only", CL_SUCCESS, "A kernel reads write-only memory.", Finder::check},
    {"kernel-mapped", CL_SUCCESS, "A kernel uses memory that the host has mapped.", Finder::check},
    {"kernel-misaligned", CL_SUCCESS, "A kernel's access is not aligned to its type.", Finder::check},
    {"kernel-async-copy", CL_SUCCESS, "A group does not start an asynchronous copy as one, or does not wait for it.",
     Finder::check},
    {"kernel-printf-overflow", CL_SUCCESS, "A launch prints more than other devices keep.", Finder::check},

    // What `claro run --limits` refuses
    {"launch-argument-limit", CL_OUT_OF_RESOURCES, "A kernel's arguments or constants are over the imposed limits.",
     Finder::check},
});

}  // namespace claro::rules

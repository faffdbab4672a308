#include "rules/failure.h"

#include <CL/cl_gl.h>

#include "support/text.h"

namespace claro::rules {
namespace {

struct Meaning {
  cl_int code;
  std::string_view meaning;
};

constexpr Meaning kMeanings[] = {
    {CL_SUCCESS, "the call returned no code"},
    {CL_DEVICE_NOT_FOUND, "no device matches"},
    {CL_DEVICE_NOT_AVAILABLE, "the device is in use elsewhere, or turned off"},
    {CL_COMPILER_NOT_AVAILABLE, "the driver has no compiler"},
    {CL_MEM_OBJECT_ALLOCATION_FAILURE, "the device has no room for a memory object that the call needs"},
    {CL_OUT_OF_RESOURCES, "the device lacks a resource, or an earlier kernel has faulted"},
    {CL_OUT_OF_HOST_MEMORY, "the driver could not allocate host memory"},
    {CL_PROFILING_INFO_NOT_AVAILABLE, "the event has no times"},
    {CL_MEM_COPY_OVERLAP, "source and destination overlap"},
    {CL_IMAGE_FORMAT_MISMATCH, "the images differ in format"},
    {CL_IMAGE_FORMAT_NOT_SUPPORTED, "the device lacks an image's format"},
    {CL_BUILD_PROGRAM_FAILURE, "the program did not build"},
    {CL_MAP_FAILURE, "the region could not be mapped"},
    {CL_MISALIGNED_SUB_BUFFER_OFFSET, "a sub-buffer's origin is not aligned for the device"},
    {CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "a command that was waited for has failed"},
    {CL_COMPILE_PROGRAM_FAILURE, "the program did not compile"},
    {CL_LINKER_NOT_AVAILABLE, "the driver has no linker"},
    {CL_LINK_PROGRAM_FAILURE, "the programs did not link"},
    {CL_DEVICE_PARTITION_FAILED, "the device could not be partitioned"},
    {CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "the arguments' names were not kept"},
    {CL_INVALID_VALUE, "a value is not accepted"},
    {CL_INVALID_DEVICE_TYPE, "the device type is unknown"},
    {CL_INVALID_PLATFORM, "the platform is not valid"},
    {CL_INVALID_DEVICE, "a device is not valid, or is not the context's"},
    {CL_INVALID_CONTEXT, "the context is not valid, or the objects do not share one"},
    {CL_INVALID_QUEUE_PROPERTIES, "the device lacks that kind of queue"},
    {CL_INVALID_COMMAND_QUEUE, "the queue is not valid, or an earlier kernel in it has faulted"},
    {CL_INVALID_HOST_PTR, "the host pointer does not agree with the flags"},
    {CL_INVALID_MEM_OBJECT, "a memory object is not valid, or is of the wrong kind"},
    {CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the image format is not valid"},
    {CL_INVALID_IMAGE_SIZE, "an image's size is not supported"},
    {CL_INVALID_SAMPLER, "the sampler is not valid"},
    {CL_INVALID_BINARY, "the driver cannot read the program's binary"},
    {CL_INVALID_BUILD_OPTIONS, "a build option is not valid"},
    {CL_INVALID_PROGRAM, "the program is not valid"},
    {CL_INVALID_PROGRAM_EXECUTABLE, "the program is not built for the device"},
    {CL_INVALID_KERNEL_NAME, "the program has no such kernel"},
    {CL_INVALID_KERNEL_DEFINITION, "the kernel differs between devices"},
    {CL_INVALID_KERNEL, "the kernel is not valid"},
    {CL_INVALID_ARG_INDEX, "the kernel has no such argument"},
    {CL_INVALID_ARG_VALUE, "the value does not suit the argument"},
    {CL_INVALID_ARG_SIZE, "the size does not suit the argument"},
    {CL_INVALID_KERNEL_ARGS, "an argument is not set"},
    {CL_INVALID_WORK_DIMENSION, "the number of dimensions is not supported"},
    {CL_INVALID_WORK_GROUP_SIZE, "the local size is not accepted"},
    {CL_INVALID_WORK_ITEM_SIZE, "one dimension of the local size is too large"},
    {CL_INVALID_GLOBAL_OFFSET, "the global offset is not accepted"},
    {CL_INVALID_EVENT_WAIT_LIST, "the wait list is not valid"},
    {CL_INVALID_EVENT, "an event is not valid"},
    {CL_INVALID_OPERATION, "the device, or the object in its present state, does not allow this"},
    {CL_INVALID_GL_OBJECT, "the OpenGL object is not valid"},
    {CL_INVALID_BUFFER_SIZE, "the buffer's size is not accepted"},
    {CL_INVALID_MIP_LEVEL, "the mipmap level is not valid"},
    {CL_INVALID_GLOBAL_WORK_SIZE, "the global size is missing, zero or too large"},
    {CL_INVALID_PROPERTY, "a property is not accepted"},
    {CL_INVALID_IMAGE_DESCRIPTOR, "the image's description is not valid"},
    {CL_INVALID_COMPILER_OPTIONS, "a compiler option is not valid"},
    {CL_INVALID_LINKER_OPTIONS, "a linker option is not valid"},
    {CL_INVALID_DEVICE_PARTITION_COUNT, "the partition asks for more than the device has"},
    {CL_INVALID_PIPE_SIZE, "the pipe's size is not accepted"},
    {CL_INVALID_DEVICE_QUEUE, "the queue is not a device queue"},
    {CL_INVALID_SPEC_ID, "the program has no such specialization constant"},
    {CL_MAX_SIZE_RESTRICTION_EXCEEDED, "an argument is larger than the kernel allows"},
    {CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, "the OpenGL context cannot be shared with this platform"},
    {CL_PLATFORM_NOT_FOUND_KHR, "there is no platform"},
    {CL_INVALID_COMMAND_BUFFER_KHR, "the command buffer is not valid"},
    {CL_INVALID_SYNC_POINT_WAIT_LIST_KHR, "the list of sync points is not valid"},
    {CL_INCOMPATIBLE_COMMAND_QUEUE_KHR, "command buffers cannot be used with that queue"},
};

}  // namespace

std::string_view code_meaning(cl_int code) {
  const auto* known = std::ranges::find(kMeanings, code, &Meaning::code);
  return known == std::end(kMeanings) ? "the code is the vendor's own" : known->meaning;
}

bool may_be_probe(const Failure& failure) {
  return failure.is(
      {"query-unknown", "device-not-found", "queue-not-on-device", "argument-info-absent", "feature-absent"});
}

std::string explain(std::string_view call, const Failure& failure) {
  const std::string_view what = std::string_view(failure.what).substr(0, failure.what.find_last_not_of('\n') + 1);
  const std::string code = failure.code == CL_SUCCESS ? "" : cat(code_name(failure.code), " ");
  return cat(call, ": ", code, "[", failure.rule, "]: ", what, "\n  fix: ", failure.fix);
}

}  // namespace claro::rules

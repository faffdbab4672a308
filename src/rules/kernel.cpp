#include "rules/kernel.h"

#include "support/text.h"

namespace claro::rules {

Failure unknown_kernel(std::string_view name, std::string_view known) {
  return {"kernel-name-unknown", cat("the program has no kernel '", name, "'"),
          known.empty() ? "declare the function with __kernel: the program has no kernels at all"
                        : cat("use one of its kernels: ", known)};
}

Failure kernel_definitions_differ(std::string_view name) {
  return {"kernel-definitions-differ", cat("kernel '", name, "' does not have the same arguments on every device"),
          "build it alike for all devices, or create a program for each"};
}

Failure global_size_query_needs_built_in(std::string_view kernel) {
  return {"query-unknown", cat("CL_KERNEL_GLOBAL_WORK_SIZE is asked of kernel '", kernel, "', which is not built in"),
          "leave the query out: other kernels have no such limit"};
}

Verdict argument_exists(std::string_view kernel, cl_uint index, size_t count) {
  if (index < count) return std::nullopt;
  return Failure{"argument-index", cat("kernel '", kernel, "' has ", count, " argument(s), but arg_index is ", index),
                 "count the arguments from 0, and check that this is the kernel you mean"};
}

std::string describe(const ArgumentFacts& argument) {
  const std::string numbered = cat("kernel '", argument.kernel, "': argument ", argument.index);
  return argument.type_name.empty() ? numbered : cat(numbered, " (", argument.type_name, " ", argument.name, ")");
}

Verdict argument_valid(const ArgumentFacts& argument, size_t size, const void* value) {
  switch (argument.kind) {
    case ArgumentKind::unknown:
      return std::nullopt;
    case ArgumentKind::local:
      if (value)
        return Failure{"argument-value", cat(describe(argument), " is in local memory, but arg_value is not NULL"),
                       "pass NULL, and the number of bytes that each work-group needs as arg_size"};
      return std::nullopt;
    case ArgumentKind::sampler:
      if (!value) return argument_not_sampler(argument, {nullptr});
      [[fallthrough]];
    case ArgumentKind::queue:
    case ArgumentKind::value:
      if (!value)
        return Failure{"argument-value", cat(describe(argument), " is passed by value, but arg_value is NULL"),
                       "pass the address of the value"};
      if (argument.value_size != 0 && size != argument.value_size)
        return Failure{"argument-size",
                       cat(describe(argument), " has ", argument.value_size, " bytes, but arg_size is ", size),
                       "pass a variable of the matching cl_ type; a vector of 3 has the size of one of 4"};
      return std::nullopt;
    default:
      if (size == sizeof(cl_mem)) return std::nullopt;
      return Failure{"argument-size", cat(describe(argument), " takes a buffer, but arg_size is ", size),
                     "pass sizeof(cl_mem) and the address of the cl_mem, whatever the buffer's own size"};
  }
}

Failure argument_not_memory(const ArgumentFacts& argument, const void* handle) {
  return {"argument-not-memory",
          cat(describe(argument), " takes a buffer, but the value ", describe(HandleFacts{handle})),
          "pass the address of a cl_mem that has not been released, and not a host pointer"};
}

Failure argument_of_other_context(const ArgumentFacts& argument) {
  return {"argument-not-memory", cat(describe(argument), " is given a buffer of another context"),
          "create the buffer in the context of the kernel's program"};
}

Failure argument_not_sampler(const ArgumentFacts& argument, const HandleFacts& handle) {
  return {"argument-not-sampler", cat(describe(argument), " takes a sampler, but the value ", describe(handle)),
          "pass the address of a cl_sampler that has not been released"};
}

Failure argument_not_device_queue(const ArgumentFacts& argument) {
  return {"argument-not-device-queue", cat(describe(argument), " is not given a device queue"),
          "pass a queue that was created with CL_QUEUE_ON_DEVICE, or call get_default_queue() in the kernel"};
}

Failure argument_of_wrong_kind(const ArgumentFacts& argument, ObjectType wanted, const HandleFacts& handle) {
  return {"argument-not-memory",
          cat(describe(argument), " is given no ", noun(wanted), ": the value ", describe(handle)),
          "pass the address of a cl_mem of the declared kind, and check the order of the arguments"};
}

Verdict image_access_valid(const ArgumentFacts& argument, cl_mem_flags flags) {
  const bool unreadable = (flags & CL_MEM_WRITE_ONLY) && argument.access != CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
  const bool unwritable = (flags & CL_MEM_READ_ONLY) && argument.access != CL_KERNEL_ARG_ACCESS_READ_ONLY;
  if (!unreadable && !unwritable) return std::nullopt;
  return Failure{"argument-image-access",
                 cat(describe(argument), unreadable ? " is read, but the image is CL_MEM_WRITE_ONLY"
                                                    : " is written, but the image is CL_MEM_READ_ONLY"),
                 "create the image with CL_MEM_READ_WRITE"};
}

Failure argument_size_refused(const ArgumentFacts& argument, size_t size) {
  if (argument.kind == ArgumentKind::local && size == 0)
    return {"argument-size", cat(describe(argument), " is in local memory, and arg_size is 0"),
            "pass the number of bytes that each work-group needs: at least 1 before OpenCL 3.1"};
  return {"argument-size", cat(describe(argument), " does not have the ", size, " bytes that arg_size says"),
          "pass a variable of the argument's type; declare a struct with cl_ types, so that it is laid out as on the "
          "device"};
}

Failure argument_value_refused(const ArgumentFacts& argument, const void* value) {
  return {"argument-value", cat(describe(argument), value ? " does not take this arg_value" : " does not take NULL"),
          "pass NULL for an argument in local memory, and the address of the value for any other"};
}

Failure argument_info_absent(std::string_view kernel) {
  return {"argument-info-absent",
          cat("the driver has not kept the names and types of the arguments of kernel '", kernel, "'"),
          "build the program from source, with -cl-kernel-arg-info"};
}

Failure argument_unset(const ArgumentFacts& argument) {
  return {"launch-argument-unset", cat(describe(argument), " is not set"),
          cat("call clSetKernelArg for index ", argument.index, ", and check its status")};
}

Failure argument_released(const ArgumentFacts& argument) {
  return {"launch-argument-released", cat(describe(argument), " is a buffer that has been released since it was set"),
          "keep the buffer until the launch is enqueued: clSetKernelArg does not retain it"};
}

Verdict sub_group_input_valid(size_t bytes, const void* input, size_t most) {
  if (input && bytes > 0 && bytes % sizeof(size_t) == 0 && bytes <= most * sizeof(size_t)) return std::nullopt;
  return Failure{
      "sub-group-input", input ? cat("input_value_size is ", bytes) : "input_value is NULL",
      most == 1 ? "pass the number of sub-groups as one size_t" : "pass the local size as 1, 2 or 3 values of size_t"};
}

}  // namespace claro::rules

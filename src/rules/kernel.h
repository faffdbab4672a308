#pragma once

// Rules for creating kernels and setting their arguments.

#include <span>

#include "rules/calls.h"

namespace claro::rules {

/// `known` is CL_PROGRAM_KERNEL_NAMES.
Failure unknown_kernel(std::string_view name, std::string_view known);
Failure kernel_definitions_differ(std::string_view name);
Failure global_size_query_needs_built_in(std::string_view kernel);

Verdict argument_exists(std::string_view kernel, cl_uint index, size_t count);

enum class ArgumentKind { unknown, value, local, sampler, queue, buffer, image, pipe };

/// An argument as it is declared.
struct ArgumentFacts {
  std::string_view kernel;
  cl_uint index;
  std::string_view name, type_name;
  ArgumentKind kind;
  cl_kernel_arg_access_qualifier access;
  size_t value_size;  ///< of its type, if it is passed by value; 0 if that is unknown

  [[nodiscard]] bool takes_memory() const { return kind >= ArgumentKind::buffer; }
};

/// "kernel 'add': argument 2 (float* out)".
std::string describe(const ArgumentFacts& argument);

/// `size` and `value` are clSetKernelArg's.
Verdict argument_valid(const ArgumentFacts& argument, size_t size, const void* value);
Failure argument_not_memory(const ArgumentFacts& argument, const void* handle);
Failure argument_of_other_context(const ArgumentFacts& argument);

Failure argument_not_sampler(const ArgumentFacts& argument, const HandleFacts& handle);
Failure argument_not_device_queue(const ArgumentFacts& argument);
Failure argument_of_wrong_kind(const ArgumentFacts& argument, ObjectType wanted, const HandleFacts& handle);
Verdict image_access_valid(const ArgumentFacts& argument, cl_mem_flags flags);
/// For a type, such as a struct, whose size only the driver knows.
Failure argument_size_refused(const ArgumentFacts& argument, size_t size);
Failure argument_value_refused(const ArgumentFacts& argument, const void* value);
Failure argument_info_absent(std::string_view kernel);

Failure argument_unset(const ArgumentFacts& argument);
Failure argument_released(const ArgumentFacts& argument);

/// The input of clGetKernelSubGroupInfo, which must be from one to `most` sizes.
Verdict sub_group_input_valid(size_t bytes, const void* input, size_t most);

}  // namespace claro::rules

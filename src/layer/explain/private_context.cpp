#include "layer/explain/private_context.h"

#include "capture/transfer.h"
#include "layer/explain/vendor.h"

namespace claro::layer {
namespace {

using capture::Held;

/// `kernel` is null if any step failed.
struct PrivateKernel {
  PrivateKernel(cl_device_id device, const char* source, const std::string& options, const std::string& name) {
    context.reset(vendor.clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr));
    if (context) program.reset(vendor.clCreateProgramWithSource(context.get(), 1, &source, nullptr, nullptr));
    if (program && vendor.clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr) == CL_SUCCESS)
      kernel.reset(vendor.clCreateKernel(program.get(), name.c_str(), nullptr));
  }

  Held<cl_context> context{nullptr, vendor.clReleaseContext};
  Held<cl_program> program{nullptr, vendor.clReleaseProgram};
  Held<cl_kernel> kernel{nullptr, vendor.clReleaseKernel};
};

rules::ArgumentKind kind_of(const Parameter& parameter, cl_kernel_arg_address_qualifier address,
                            cl_kernel_arg_type_qualifier qualifiers) {
  using enum rules::ArgumentKind;
  if (parameter.type_name == "sampler_t") return sampler;
  if (parameter.type_name == "queue_t") return queue;
  if (qualifiers & CL_KERNEL_ARG_TYPE_PIPE) return pipe;
  if (parameter.type_name.starts_with("image") && parameter.access != CL_KERNEL_ARG_ACCESS_NONE) return image;
  if (address == CL_KERNEL_ARG_ADDRESS_LOCAL) return local;
  return address == CL_KERNEL_ARG_ADDRESS_PRIVATE ? value : buffer;
}

std::vector<Parameter> ask_parameters(cl_kernel kernel, size_t count) {
  std::vector<Parameter> parameters;
  const auto query = vendor.clGetKernelArgInfo;
  for (cl_uint index = 0; index < count; ++index) {
    const auto address = ask<cl_uint>(query, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    if (!address) return {};
    Parameter& parameter = parameters.emplace_back(ask_text(query, kernel, index, CL_KERNEL_ARG_NAME),
                                                   ask_text(query, kernel, index, CL_KERNEL_ARG_TYPE_NAME));
    parameter.access = ask<cl_uint>(query, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER).value_or(0);
    parameter.kind =
        kind_of(parameter, *address, ask<cl_bitfield>(query, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER).value_or(0));
  }
  return parameters;
}

std::vector<Parameter> ask_a_copy(cl_kernel kernel, size_t count) {
  cl_program program = program_of(kernel);
  const std::string source = source_of(program);
  if (source.empty()) return {};
  for (cl_device_id device : devices_of(program)) {
    if (build_status(program, device) != CL_BUILD_SUCCESS) continue;
    const std::string options = build_options(program, device);
    const PrivateKernel copy(device, source.c_str(), options + " -cl-kernel-arg-info", kernel_name(kernel));
    if (copy.kernel) return ask_parameters(copy.kernel.get(), count);
  }
  return {};
}

}  // namespace

std::string source_of(cl_program program) {
  const Object* object = objects::find(program, ObjectType::program);
  if (!object || !object->is_from<call::clCreateProgramWithSource>()) return {};
  return ask_text(vendor.clGetProgramInfo, program, CL_PROGRAM_SOURCE);
}

std::span<const Parameter> parameters_of(cl_kernel kernel) {
  KernelState* state = objects::kernel_state(kernel);
  if (!state || state->arguments.empty()) return {};
  return state->parameters.get([&] {
    std::vector<Parameter> told = ask_parameters(kernel, state->arguments.size());
    return told.empty() ? ask_a_copy(kernel, state->arguments.size()) : told;
  });
}

std::optional<size_t> try_group_sizes(cl_device_id device, size_t claimed) {
  const PrivateKernel trial(device, "__kernel void empty(void) {}", "", "empty");
  if (!trial.kernel) return std::nullopt;
  const Held<cl_command_queue> queue(vendor.clCreateCommandQueue(trial.context.get(), device, 0, nullptr),
                                     vendor.clReleaseCommandQueue);
  for (size_t size = claimed; queue && size > 0; size /= 2)
    if (vendor.clEnqueueNDRangeKernel(queue.get(), trial.kernel.get(), 1, nullptr, &size, &size, 0, nullptr, nullptr) ==
            CL_SUCCESS &&
        vendor.clFinish(queue.get()) == CL_SUCCESS)
      return size;
  return std::nullopt;
}

}  // namespace claro::layer

#include "api/kernel.h"

#include "api/argument_calls.h"
#include "api/program.h"
#include "api/query.h"
#include "rules/program.h"
#include "runtime/image.h"
#include "runtime/queue.h"

namespace claro::api {
namespace {

using abi::ArgumentInfo;
using abi::ArgumentKind;
using runtime::Kernel;
using runtime::Program;
using Executables = std::vector<std::shared_ptr<runtime::Module>>;

cl_kernel_arg_address_qualifier address_of(const ArgumentInfo& argument) {
  switch (argument.kind) {
    case ArgumentKind::global_pointer:
    case ArgumentKind::pipe:
    case ArgumentKind::image:
      return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case ArgumentKind::constant_pointer:
      return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case ArgumentKind::local_pointer:
      return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default:
      return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

cl_kernel_arg_type_qualifier qualifiers_of(const ArgumentInfo& argument) {
  return (argument.is_const ? CL_KERNEL_ARG_TYPE_CONST : 0) | (argument.is_restrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
         (argument.is_volatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0) |
         (argument.kind == ArgumentKind::pipe ? CL_KERNEL_ARG_TYPE_PIPE : 0);
}

constexpr QueryRow<Kernel> kKernelQueries[] = {
    CLARO_ROW(CL_KERNEL_FUNCTION_NAME, Text, self.info().name),
    CLARO_ROW(CL_KERNEL_NUM_ARGS, cl_uint, self.info().arguments.size()),
    CLARO_ROW(CL_KERNEL_REFERENCE_COUNT, cl_uint, self.api_references()),
    CLARO_ROW(CL_KERNEL_CONTEXT, cl_context, self.context().handle()),
    CLARO_ROW(CL_KERNEL_PROGRAM, cl_program, self.program().handle()),
    CLARO_ROW(CL_KERNEL_ATTRIBUTES, Text, self.info().attributes),
};

constexpr QueryRow<ArgumentInfo> kArgumentQueries[] = {
    CLARO_ROW(CL_KERNEL_ARG_ADDRESS_QUALIFIER, cl_kernel_arg_address_qualifier, address_of(self)),
    CLARO_ROW(CL_KERNEL_ARG_ACCESS_QUALIFIER, cl_kernel_arg_access_qualifier, access_of(self)),
    CLARO_ROW(CL_KERNEL_ARG_TYPE_NAME, Text, self.type_name),
    CLARO_ROW(CL_KERNEL_ARG_TYPE_QUALIFIER, cl_kernel_arg_type_qualifier, qualifiers_of(self)),
    CLARO_ROW(CL_KERNEL_ARG_NAME, Text, self.name),
};

constexpr QueryRow<BuiltKernel> kGroupQueries[] = {
    CLARO_ROW(CL_KERNEL_WORK_GROUP_SIZE, size_t, self.built.kernel->max_group_size()),
    CLARO_ROW(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, runtime::Size3, self.required_size()),
    CLARO_ROW(CL_KERNEL_LOCAL_MEM_SIZE, cl_ulong, self.local_bytes()),
    CLARO_ROW(CL_KERNEL_PRIVATE_MEM_SIZE, cl_ulong, self.built.info->private_bytes),
    CLARO_ROW(CL_KERNEL_SPILL_MEM_SIZE_INTEL, cl_ulong, self.built.kernel->spill_bytes()),
    CLARO_ROW(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, size_t,
              std::min<size_t>(self.device.description().group_size_multiple, self.built.kernel->max_group_size())),
    {CL_KERNEL_GLOBAL_WORK_SIZE, "CL_KERNEL_GLOBAL_WORK_SIZE",
     [](const BuiltKernel& self, Reply&) { throw rules::global_size_query_needs_built_in(self.kernel.info().name); }},
};

bool is_same_everywhere(const abi::KernelInfo& kernel, const Executables& executables) {
  const auto same_type = [](const ArgumentInfo& left, const ArgumentInfo& right) {
    return left.kind == right.kind && left.size == right.size && left.type_name == right.type_name;
  };
  return std::ranges::all_of(executables, [&](const auto& module) {
    if (!module) return true;
    const abi::KernelInfo* other = module->find_kernel(kernel.name);
    return other && std::ranges::equal(kernel.arguments, other->arguments, same_type);
  });
}

cl_kernel create_kernel(cl_program handle, const char* name) {
  auto& program = unwrap<Program>(handle);
  const Executables executables = require_executables(program);
  const abi::KernelInfo* info = first_of(executables).find_kernel(name);
  if (!info) throw rules::unknown_kernel(name, kernel_names(first_of(executables)));
  if (!is_same_everywhere(*info, executables)) throw rules::kernel_definitions_differ(name);
  return hand_out(runtime::make<Kernel>(program, name, executables));
}

void create_kernels_in_program(cl_program handle, cl_uint capacity, cl_kernel* list, cl_uint* count) {
  auto& program = unwrap<Program>(handle);
  const Executables executables = require_executables(program);
  std::vector<runtime::Ref<Kernel>> kernels;
  for (const abi::KernelInfo& info : first_of(executables).kernels())
    if (is_same_everywhere(info, executables))
      kernels.push_back(runtime::make<Kernel>(program, info.name, executables));
  rules::require(rules::output_has_room({"num_kernels", capacity, "kernels", list}, kernels.size()));
  if (list) std::ranges::transform(kernels, list, hand_out<Kernel>);
  if (count) *count = kernels.size();
}

cl_kernel clone_kernel(cl_kernel kernel) { return hand_out(runtime::make<Kernel>(unwrap<Kernel>(kernel))); }

void set_argument(cl_kernel handle, cl_uint index, size_t size, const void* value) {
  auto& kernel = unwrap<Kernel>(handle);
  switch (kernel.info().arguments[index].kind) {
    case ArgumentKind::value:
      return kernel.set_value(index, value);
    case ArgumentKind::local_pointer:
      return kernel.set_local(index, size);
    case ArgumentKind::queue:
      return kernel.set_queue(index, unwrap<runtime::Queue>(rules::handle_at<cl_command_queue>(value)).on_device());
    case ArgumentKind::sampler:
      return kernel.set_sampler(index, unwrap<runtime::Sampler>(rules::handle_at<cl_sampler>(value)).kernel_value());
    case ArgumentKind::image:
      return kernel.set_image(index, unwrap<runtime::Buffer>(rules::handle_at<cl_mem>(value)));
    default:
      cl_mem buffer = rules::handle_at<cl_mem>(value);
      return kernel.set_buffer(index, buffer ? unwrap<runtime::Buffer>(buffer).weak() : runtime::WeakBuffer{});
  }
}

void set_pointer_argument(cl_kernel handle, cl_uint index, const void* pointer) {
  auto& kernel = unwrap<Kernel>(handle);
  const auto place = kernel.context().shared_memory.find(pointer);
  kernel.set_pointer(index, pointer,
                     !pointer                      ? 0
                     : place && place->offset == 0 ? place->bytes_left
                                                   : SIZE_MAX,
                     place ? place->has_atomics : pointer != nullptr);
}

void get_kernel_info(cl_kernel kernel, cl_kernel_info id, size_t size, void* value, size_t* size_out) {
  answer(kKernelQueries, unwrap<Kernel>(kernel), id, {size, value, size_out});
}

void get_argument_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info id, size_t size, void* value,
                       size_t* size_out) {
  const abi::KernelInfo& info = unwrap<Kernel>(kernel).info();
  answer(kArgumentQueries, info.arguments[index], id, {size, value, size_out});
}

void get_group_info(cl_kernel handle, cl_device_id device_handle, cl_kernel_work_group_info id, size_t size,
                    void* value, size_t* size_out) {
  answer(kGroupQueries, unwrap_built(handle, device_handle), id, {size, value, size_out});
}

}  // namespace

BuiltKernel unwrap_built(cl_kernel handle, cl_device_id device_handle) {
  const auto& kernel = unwrap<Kernel>(handle);
  const auto& device = device_handle ? unwrap<runtime::Device>(device_handle) : *kernel.program().devices().front();
  return {kernel, device, *kernel.on(device)};
}

clSetKernelArgMemPointerINTEL_fn set_pointer_extension() {
  return replace_argument<call::clSetKernelArgMemPointerINTEL, set_pointer_argument>;
}

void add_kernel_calls(rules::Dispatch& table) {
  serve<call::clCreateKernel, create_kernel>(table);
  serve<call::clCreateKernelsInProgram, create_kernels_in_program>(table);
  serve<call::clCloneKernel, clone_kernel>(table);
  serve<call::clRetainKernel, retain<Kernel>>(table);
  serve<call::clReleaseKernel, release<Kernel>>(table);
  table.clSetKernelArg = replace_argument<call::clSetKernelArg, set_argument>;
  table.clSetKernelArgSVMPointer = replace_argument<call::clSetKernelArgSVMPointer, set_pointer_argument>;
  serve<call::clGetKernelInfo, get_kernel_info>(table);
  serve<call::clGetKernelArgInfo, get_argument_info>(table);
  serve<call::clGetKernelWorkGroupInfo, get_group_info>(table);
}

}  // namespace claro::api

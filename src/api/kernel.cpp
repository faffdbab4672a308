#include "api/kernel.h"

#include <cstring>

#include "api/dispatch.h"
#include "api/guard.h"
#include "api/program.h"
#include "api/query.h"
#include "rules/program.h"
#include "runtime/image.h"
#include "runtime/queue.h"
#include "support/arithmetic.h"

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

cl_kernel_arg_access_qualifier access_of(const ArgumentInfo& argument) {
  if (argument.access == abi::ArgumentAccess::none) return CL_KERNEL_ARG_ACCESS_NONE;
  if (argument.access == abi::ArgumentAccess::read_write) return CL_KERNEL_ARG_ACCESS_READ_WRITE;
  return argument.access == abi::ArgumentAccess::read_only ? CL_KERNEL_ARG_ACCESS_READ_ONLY
                                                           : CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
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

cl_kernel create_kernel(cl_program handle, const char* name, cl_int* status) noexcept {
  return create("clCreateKernel", handle, status, [&] {
    auto& program = unwrap<Program>(handle);
    const Executables executables = require_executables(program);
    require(rules::pointer_given("kernel_name", name));
    const abi::KernelInfo* info = first_of(executables).find_kernel(name);
    if (!info) throw rules::unknown_kernel(name, kernel_names(first_of(executables)));
    if (!is_same_everywhere(*info, executables)) throw rules::kernel_definitions_differ(name);
    return hand_out(runtime::make<Kernel>(program, name, executables));
  });
}

cl_int create_kernels_in_program(cl_program handle, cl_uint capacity, cl_kernel* list, cl_uint* count) noexcept {
  return guard("clCreateKernelsInProgram", handle, [&] {
    auto& program = unwrap<Program>(handle);
    const Executables executables = require_executables(program);
    std::vector<runtime::Ref<Kernel>> kernels;
    for (const abi::KernelInfo& info : first_of(executables).kernels())
      if (is_same_everywhere(info, executables))
        kernels.push_back(runtime::make<Kernel>(program, info.name, executables));
    require(rules::output_has_room({"num_kernels", capacity, "kernels", list}, kernels.size()));
    if (list) std::ranges::transform(kernels, list, hand_out<Kernel>);
    if (count) *count = kernels.size();
  });
}

cl_kernel clone_kernel(cl_kernel kernel, cl_int* status) noexcept {
  return create("clCloneKernel", kernel, status,
                [&] { return hand_out(runtime::make<Kernel>(unwrap<Kernel>(kernel))); });
}

void set_memory_argument(Kernel& kernel, const rules::ArgumentFacts& argument, const void* value) {
  using rules::ObjectType;
  cl_mem handle = nullptr;
  if (value) std::memcpy(static_cast<void*>(&handle), value, sizeof(cl_mem));
  const ArgumentInfo& declared = kernel.info().arguments[argument.index];
  const ObjectType wanted = declared.kind == ArgumentKind::pipe    ? ObjectType::pipe
                            : declared.kind == ArgumentKind::image ? ObjectType::image
                                                                   : ObjectType::memory;
  if (!handle && wanted == ObjectType::memory) return kernel.set_buffer(argument.index, {});
  const runtime::Ref<runtime::Buffer> buffer = runtime::Buffer::find(handle);
  if (!buffer && wanted == ObjectType::memory) throw rules::argument_not_memory(argument, handle);
  if (!buffer) throw rules::argument_of_wrong_kind(argument, wanted, {handle});
  if (const ObjectType given = buffer->pipe    ? ObjectType::pipe
                               : buffer->image ? ObjectType::image
                                               : ObjectType::memory;
      given != wanted)
    throw rules::argument_of_wrong_kind(argument, wanted, {handle, given});
  if (&buffer->context() != &kernel.context()) throw rules::argument_of_other_context(argument);
  if (wanted != ObjectType::image) return kernel.set_buffer(argument.index, buffer->weak());
  require(rules::image_access_valid(argument, access_of(declared), buffer->flags()));
  kernel.set_image(argument.index, *buffer);
}

uint32_t sampler_argument(const Kernel& kernel, const rules::ArgumentFacts& argument, const void* value) {
  cl_sampler handle = nullptr;
  std::memcpy(static_cast<void*>(&handle), value, sizeof(cl_sampler));
  const runtime::Sampler* sampler = try_unwrap<runtime::Sampler>(handle);
  if (!sampler) throw rules::argument_not_sampler(argument, facts_of(handle));
  require(rules::same_context(rules::ObjectType::kernel, kernel.context().handle(), rules::ObjectType::sampler,
                              sampler->context().handle()));
  return sampler->kernel_value();
}

std::shared_ptr<runtime::DeviceQueue> queue_argument(const Kernel& kernel, const rules::ArgumentFacts& argument,
                                                     const void* value) {
  cl_command_queue handle = nullptr;
  std::memcpy(static_cast<void*>(&handle), value, sizeof(cl_command_queue));
  const runtime::Queue* queue = try_unwrap<runtime::Queue>(handle);
  if (!queue || !queue->on_device() || &queue->context() != &kernel.context())
    throw rules::argument_not_device_queue(argument);
  return queue->on_device();
}

cl_int set_kernel_argument(cl_kernel handle, cl_uint index, size_t size, const void* value) noexcept {
  return guard("clSetKernelArg", handle, [&] {
    auto& kernel = unwrap<Kernel>(handle);
    require(rules::argument_exists(kernel.info().name, index, kernel.info().arguments.size()));
    kernel.unset(index);  // if this call fails unnoticed, the launch must not go ahead with the old value
    const rules::ArgumentFacts argument = facts_of_argument(kernel, index);
    const ArgumentKind kind = kernel.info().arguments[index].kind;
    require(rules::argument_valid(argument, size, value));
    if (kind == ArgumentKind::queue)
      kernel.set_queue(index, queue_argument(kernel, argument, value));
    else if (kind == ArgumentKind::sampler)
      kernel.set_sampler(index, sampler_argument(kernel, argument, value));
    else if (argument.address == CL_KERNEL_ARG_ADDRESS_PRIVATE)
      kernel.set_value(index, value);
    else if (argument.address == CL_KERNEL_ARG_ADDRESS_LOCAL)
      kernel.set_local(index, size);
    else
      set_memory_argument(kernel, argument, value);
  });
}

cl_int get_kernel_info(cl_kernel kernel, cl_kernel_info id, size_t size, void* value, size_t* size_out) noexcept {
  return guard("clGetKernelInfo", kernel,
               [&] { answer(kKernelQueries, unwrap<Kernel>(kernel), id, {size, value, size_out}); });
}

cl_int get_argument_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info id, size_t size, void* value,
                         size_t* size_out) noexcept {
  return guard("clGetKernelArgInfo", kernel, [&] {
    const abi::KernelInfo& info = unwrap<Kernel>(kernel).info();
    require(rules::argument_exists(info.name, index, info.arguments.size()));
    answer(kArgumentQueries, info.arguments[index], id, {size, value, size_out});
  });
}

cl_int get_group_info(cl_kernel handle, cl_device_id device_handle, cl_kernel_work_group_info id, size_t size,
                      void* value, size_t* size_out) noexcept {
  return guard("clGetKernelWorkGroupInfo", handle,
               [&] { answer(kGroupQueries, unwrap_built(handle, device_handle), id, {size, value, size_out}); });
}

const Kernel::OnDevice& require_built(const Kernel& kernel, const runtime::Device& device) {
  if (const Kernel::OnDevice* built = kernel.on(device)) return *built;
  throw rules::program_not_built(kernel.program().build_for(device).status);
}

}  // namespace

rules::ArgumentFacts facts_of_argument(const Kernel& kernel, cl_uint index) {
  const ArgumentInfo& argument = kernel.info().arguments[index];
  return {kernel.info().name, index, argument.name, argument.type_name, address_of(argument), argument.size};
}

BuiltKernel::BuiltKernel(const Kernel& subject, const runtime::Device& target)
    : kernel(subject), device(target), built(require_built(subject, target)) {}

BuiltKernel unwrap_built(cl_kernel handle, cl_device_id device) {
  const auto& kernel = unwrap<Kernel>(handle);
  const auto devices = kernel.program().devices();
  if (!device && devices.size() > 1) throw rules::device_not_named(devices.size());
  return {kernel, device ? unwrap_listed(device, devices, rules::ObjectType::program) : *devices.front()};
}

runtime::Size3 BuiltKernel::required_size() const {
  const auto [x, y, z] = built.info->required_group_size;
  return {x, y, z};
}

cl_ulong BuiltKernel::local_bytes() const {
  return saturating_add(built.info->local_bytes, kernel.local_argument_bytes());
}

void add_kernel_calls(cl_icd_dispatch& table) {
  table.clCreateKernel = create_kernel;
  table.clCreateKernelsInProgram = create_kernels_in_program;
  table.clCloneKernel = clone_kernel;
  table.clRetainKernel = [](cl_kernel kernel) { return retain<Kernel>("clRetainKernel", kernel); };
  table.clReleaseKernel = [](cl_kernel kernel) { return release<Kernel>("clReleaseKernel", kernel); };
  table.clSetKernelArg = set_kernel_argument;
  table.clGetKernelInfo = get_kernel_info;
  table.clGetKernelArgInfo = get_argument_info;
  table.clGetKernelWorkGroupInfo = get_group_info;
}

}  // namespace claro::api

#include "api/program_variables.h"

#include "api/enqueue.h"
#include "api/entry.h"
#include "rules/program.h"

namespace claro::api {
namespace {

struct Variable {
  std::shared_ptr<runtime::Module> module;
  std::byte* start;
  size_t bytes;
};

Variable find_variable(cl_program handle, runtime::Device& device, const char* name) {
  auto& program = unwrap<runtime::Program>(handle);
  const runtime::Build build = program.build_for(device);
  if (!build.is_executable()) throw rules::program_not_built(build.status);  // another thread may have begun a build
  const abi::VariableBlock::Named* named = build.module->find_variable(name);
  if (!named) throw rules::unknown_variable(name);
  return {build.module, program.share_variables(build.module, device) + named->offset, named->bytes};
}

void get_pointer(cl_device_id device, cl_program program, const char* name, size_t* size_out, void** pointer_out) {
  const Variable variable = find_variable(program, unwrap<runtime::Device>(device), name);
  if (size_out) *size_out = variable.bytes;
  *pointer_out = variable.start;
}

template <cl_command_type Type>
void enqueue_transfer(cl_command_queue queue, cl_program program, const char* name, cl_bool blocking, size_t size,
                      size_t offset, const void* host, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  const NewCommand command(queue, Type, {wait_count, wait_list, event});
  Variable variable = find_variable(program, command.queue().device(), name);
  if (offset > variable.bytes || size > variable.bytes - offset)
    throw rules::outside_variable(name, offset, size, variable.bytes);
  if (size > 0) {
    auto& copy = command.work().emplace<runtime::Copy>();
    copy.from.host = variable.start + offset;
    copy.to.host = static_cast<std::byte*>(const_cast<void*>(host));
    if (Type == CL_COMMAND_WRITE_GLOBAL_VARIABLE_INTEL) std::swap(copy.from, copy.to);
    copy.region = {size, 1, 1};
    copy.module = std::move(variable.module);
  }
  command.submit(blocking);
}

}  // namespace

void* program_variable_function(std::string_view name) {
  return find_entry(
      name,
      {
          if_named<call::clGetDeviceGlobalVariablePointerINTEL, get_pointer>,
          if_named<call::clEnqueueReadGlobalVariableINTEL, enqueue_transfer<CL_COMMAND_READ_GLOBAL_VARIABLE_INTEL>>,
          if_named<call::clEnqueueWriteGlobalVariableINTEL, enqueue_transfer<CL_COMMAND_WRITE_GLOBAL_VARIABLE_INTEL>>,
      });
}

}  // namespace claro::api

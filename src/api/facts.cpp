#include "api/facts.h"

#include "api/program.h"
#include "runtime/command_buffer.h"

namespace claro::api {

rules::HandleFacts DriverFacts::identify(const void* handle) {
  const auto* object = static_cast<const runtime::Handle*>(handle);
  if (!is_ours(object) || object->kind > runtime::Kind::event) return {handle};
  if (object->kind == runtime::Kind::destroyed) return {.address = handle, .released = true};
  if (object->kind == runtime::Kind::buffer) return {handle, memory(unwrap_any<runtime::Buffer>(handle).handle()).kind};
  return {handle, type_of(object->kind)};
}

rules::CommandBufferFacts DriverFacts::command_buffer(cl_command_buffer_khr handle) {
  const auto& buffer = unwrap<runtime::CommandBuffer>(handle);
  return {buffer.queue().handle(), buffer.is_finalized(), buffer.command_count()};
}

std::optional<rules::SvmPlace> DriverFacts::find_svm(cl_context context, const void* pointer) {
  const auto place = unwrap<runtime::Context>(context).shared_memory.find(pointer);
  if (!place) return std::nullopt;
  return rules::SvmPlace{place->offset, place->bytes_left};
}

rules::RebuildFacts DriverFacts::program(cl_program handle, rules::BuildStep step) {
  using Origin = runtime::Program::Origin;
  const auto& program = unwrap<runtime::Program>(handle);
  return {.step = step,
          .has_source = program.origin() == Origin::source || program.origin() == Origin::spirv,
          .has_binary = program.origin() == Origin::binary,
          .kernel_count = program.attached_kernels};
}

rules::BuildFacts DriverFacts::build(cl_program handle, cl_device_id device) {
  const runtime::Build build = unwrap<runtime::Program>(handle).build_for(unwrap<runtime::Device>(device));
  return {build.status, binary_type(build)};
}

}  // namespace claro::api

#include "api/buffer.h"

#include "abi/pipe.h"
#include "api/device_address.h"
#include "api/entry.h"
#include "api/query.h"
#include "api/shared_pointers.h"
#include "rules/sharing.h"
#include "runtime/image.h"

namespace claro::api {
namespace {

using runtime::Buffer;

constexpr QueryRow<Buffer> kBufferQueries[] = {
    CLARO_ROW(CL_MEM_TYPE, cl_mem_object_type,
              self.image  ? self.image->shape.type
              : self.pipe ? CL_MEM_OBJECT_PIPE
                          : CL_MEM_OBJECT_BUFFER),
    CLARO_ROW(CL_MEM_FLAGS, cl_mem_flags, self.flags()),
    CLARO_ROW(CL_MEM_SIZE, size_t, self.size()),
    CLARO_ROW(CL_MEM_HOST_PTR, void*, self.host_storage()),
    CLARO_ROW(CL_MEM_MAP_COUNT, cl_uint, self.mappings.count()),
    CLARO_ROW(CL_MEM_REFERENCE_COUNT, cl_uint, self.api_references()),
    CLARO_ROW(CL_MEM_CONTEXT, cl_context, self.context().handle()),
    CLARO_ROW(CL_MEM_ASSOCIATED_MEMOBJECT, cl_mem, self.image ? self.image->source() : self.parent()),
    CLARO_ROW(CL_MEM_OFFSET, size_t, self.image ? 0 : self.origin()),
    CLARO_ROW(CL_MEM_USES_SVM_POINTER, cl_bool, self.context().shared_memory.find(self.host_storage()).has_value()),
    CLARO_ROW(CL_MEM_PROPERTIES, ArrayOf<cl_mem_properties>, self.properties()),
    CLARO_ROW(CL_MEM_DEVICE_ADDRESS_EXT, ArrayOf<cl_mem_device_address_ext>, device_addresses(self)),
};

constexpr QueryRow<Buffer> kPipeQueries[] = {
    CLARO_ROW(CL_PIPE_PACKET_SIZE, cl_uint, self.pipe->packet_bytes),
    CLARO_ROW(CL_PIPE_MAX_PACKETS, cl_uint, self.pipe->capacity),
    CLARO_ROW(CL_PIPE_PROPERTIES, ArrayOf<cl_pipe_properties>, {}),
};

cl_mem create_pipe(cl_context handle, cl_mem_flags flags, cl_uint packet_bytes, cl_uint capacity,
                   const cl_pipe_properties*) {
  auto& context = unwrap<runtime::Context>(handle);
  const abi::PipeHeader header{packet_bytes, capacity};
  const runtime::AllocationRequest request{sizeof header + size_t{packet_bytes} * capacity};
  const auto pipe =
      runtime::make<Buffer>(context, flags ? flags : rules::kPipeFlags, request, std::vector<cl_mem_properties>{});
  pipe->pipe = {packet_bytes, capacity};
  const runtime::Device& home = *context.devices().front();
  pipe->storage().acquire(home, {0, sizeof header}, runtime::StorageUse::overwrite);
  pipe->storage().on(home).write(0, std::as_bytes(std::span(&header, 1)));
  return hand_out(pipe);
}

void get_pipe_info(cl_mem handle, cl_pipe_info id, size_t size, void* value, size_t* size_out) {
  answer(kPipeQueries, unwrap<Buffer>(handle), id, {size, value, size_out});
}

cl_mem create_buffer_with_properties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                     size_t size, void* host) {
  return hand_out(allocate_for_host(unwrap<runtime::Context>(context), copy_properties(properties), flags, size, host));
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host) {
  return create_buffer_with_properties(context, nullptr, flags, size, host);
}

cl_mem create_sub_buffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type, const void* info) {
  auto& parent = unwrap<Buffer>(handle);
  const auto* region = static_cast<const cl_buffer_region*>(info);
  return hand_out(runtime::make<Buffer>(parent, inherit_flags(flags, parent), *region));
}

void get_buffer_info(cl_mem buffer, cl_mem_info id, size_t size, void* value, size_t* size_out) {
  answer(kBufferQueries, unwrap<Buffer>(buffer), id, {size, value, size_out});
}

void set_destructor_callback(cl_mem handle, void (*notify)(cl_mem, void*), void* user_data) {
  unwrap<Buffer>(handle).destructor_callbacks.add(notify, user_data);
}

}  // namespace

runtime::Ref<Buffer> allocate_for_host(runtime::Context& context, std::vector<cl_mem_properties> properties,
                                       cl_mem_flags flags, size_t size, void* host) {
  require_reach(context, nullptr, host, [] { return "host_ptr"; });
  auto* bytes = static_cast<std::byte*>(host);
  runtime::AllocationRequest request{size, flags & CL_MEM_USE_HOST_PTR ? bytes : nullptr,
                                     flags & CL_MEM_COPY_HOST_PTR ? bytes : nullptr};
  request.is_for_transfers = flags & CL_MEM_ALLOC_HOST_PTR;
  request.is_shared = context.shared_memory.find(request.host_storage).has_value();
  return runtime::make<Buffer>(context, flags ? flags : CL_MEM_READ_WRITE, request, std::move(properties));
}

cl_mem_flags inherit_flags(cl_mem_flags flags, const Buffer& parent) {
  for (const cl_mem_flags group : {rules::kKernelAccessFlags, rules::kHostAccessFlags, rules::kHostPointerFlags})
    if (!(flags & group)) flags |= parent.flags() & group;
  return flags;
}

void add_buffer_calls(rules::Dispatch& table) {
  serve<call::clCreateBuffer, create_buffer>(table);
  serve<call::clCreateBufferWithProperties, create_buffer_with_properties>(table);
  serve<call::clCreatePipe, create_pipe>(table);
  serve<call::clGetPipeInfo, get_pipe_info>(table);
  serve<call::clCreateSubBuffer, create_sub_buffer>(table);
  serve<call::clRetainMemObject, retain<Buffer>>(table);
  serve<call::clReleaseMemObject, release<Buffer>>(table);
  serve<call::clGetMemObjectInfo, get_buffer_info>(table);
  serve<call::clSetMemObjectDestructorCallback, set_destructor_callback>(table);
}

}  // namespace claro::api

// Buffers, pipes and shared virtual memory.

#include "layer/explain/examine/buffers.h"

#include "rules/platform.h"
#include "rules/sharing.h"
#include "support/text.h"

namespace claro::layer {
namespace {

using rules::BufferFacts;
using rules::Rectangle;

BufferFacts facts(const Inquiry& call, std::string_view parameter = "buffer") {
  return buffer_facts(call.get<cl_mem>(parameter));
}

void create_buffer(Inquiry& call) {
  call.check(rules::buffer_properties_valid(property_list(call.get<const cl_mem_properties*>("properties"))));
  call.check(rules::buffer_valid({call.get("flags"), call.get("size"), call.get<const void*>("host_ptr"),
                                  call.most<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE).value_or(CL_ULONG_MAX)}));
  if (const auto devices = call.devices(); !devices.empty())
    call.presume(rules::allocation_failed(call.get("size"), device_name(devices[0])));
}

void create_sub_buffer(Inquiry& call) {
  cl_uint least_bits = CL_UINT_MAX;
  for (cl_device_id device : call.devices())
    least_bits = std::min(least_bits, ask_device<cl_uint>(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN).value_or(0));
  call.check(rules::sub_buffer_valid({facts(call), call.get("flags"), call.get<cl_uint>("buffer_create_type"),
                                      call.get<const cl_buffer_region*>("buffer_create_info"),
                                      std::max<size_t>(least_bits / CHAR_BIT, 1)}));
}

void transfer(Inquiry& call) {
  call.check(rules::range_in_bounds("buffer", facts(call), call.get("offset"), call.get("size")));
  check_host_access(call, call.get<cl_mem>("buffer"));
}

/// Empty unless it is valid.
std::optional<Rectangle> rectangle(Inquiry& call, std::string_view side, const BufferFacts* buffer) {
  const auto origin = triple(call, cat(side, "_origin")), region = triple(call, "region");
  if (!origin || !region) return std::nullopt;
  const Rectangle given{*origin, *region, call.get(cat(side, "_row_pitch")), call.get(cat(side, "_slice_pitch"))};
  return call.check(rules::rectangle_valid(side, given, buffer)) ? std::optional(given) : std::nullopt;
}

void transfer_rectangle(Inquiry& call) {
  const BufferFacts buffer = facts(call);
  rectangle(call, "buffer", &buffer);
  rectangle(call, "host", nullptr);
  check_host_access(call, call.get<cl_mem>("buffer"));
}

void copy_rectangle(Inquiry& call) {
  const BufferFacts source = facts(call, "src_buffer"), destination = facts(call, "dst_buffer");
  const auto from = rectangle(call, "src", &source), to = rectangle(call, "dst", &destination);
  if (from && to) call.check(rules::copy_valid(source, *from, destination, *to));
}

void copy(Inquiry& call) {
  const BufferFacts source = facts(call, "src_buffer"), destination = facts(call, "dst_buffer");
  const size_t from = call.get("src_offset"), to = call.get("dst_offset"), size = call.get("size");
  if (call.check(rules::range_in_bounds("source buffer", source, from, size)) &&
      call.check(rules::range_in_bounds("destination buffer", destination, to, size)) && size > 0)
    call.check(rules::copy_valid(source, Rectangle::linear(from, size), destination, Rectangle::linear(to, size)));
}

void fill(Inquiry& call) {
  call.require_pointer("svm_ptr");
  const BufferFacts target = call.find("buffer") ? facts(call) : BufferFacts{.size = SIZE_MAX};
  call.check(rules::fill_valid(target, call.get<const void*>("pattern"), call.get("pattern_size"), call.get("offset"),
                               call.get("size")));
}

void map(Inquiry& call) {
  call.check(rules::map_valid(facts(call), call.get("map_flags"), call.get("offset"), call.get("size")));
}

void unmap(Inquiry& call) {
  call.presume(rules::not_mapped(call.get<const void*>("mapped_ptr"),
                                 ask_memory<cl_uint>(call.handle<cl_mem>(), CL_MEM_MAP_COUNT)));
}

void create_pipe(Inquiry& call) {
  if (call.status == CL_INVALID_VALUE)
    call.check(rules::pipe_options_valid(call.get("flags"), call.get<const cl_pipe_properties*>("properties")));
  if (const cl_uint most = call.most<cl_uint>(CL_DEVICE_PIPE_MAX_PACKET_SIZE).value_or(0);
      most && call.status != CL_INVALID_OPERATION)
    call.check(rules::pipe_valid(call.get("pipe_packet_size"), call.get("pipe_max_packets"), most));
}

void allocate_svm(Inquiry& call) {
  for (cl_device_id device : call.devices())
    call.check(rules::svm_allocation_valid(
        {call.get("flags"), call.get("size"), call.get<cl_uint>("alignment"),
         ask_device<cl_bitfield>(device, CL_DEVICE_SVM_CAPABILITIES).value_or(0),
         ask_device<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE).value_or(CL_ULONG_MAX)}));
}

void copy_svm(Inquiry& call) {
  if (call.require_pointer("src_ptr") && call.require_pointer("dst_ptr"))
    call.check(
        rules::svm_copy_valid(call.get<const void*>("src_ptr"), call.get<const void*>("dst_ptr"), call.get("size")));
}

constexpr Examiner kExaminers[] = {
    {"clCreateBuffer", create_buffer},
    {"clCreateSubBuffer", create_sub_buffer},
    {"clEnqueueReadBufferRect", transfer_rectangle},
    {"clEnqueueWriteBufferRect", transfer_rectangle},
    {"clEnqueueReadBuffer", transfer},
    {"clEnqueueWriteBuffer", transfer},
    {"clEnqueueCopyBufferRect", copy_rectangle},
    {"clEnqueueCopyBufferToImage", [](Inquiry&) {}},  // an image call, which the next row would take
    {"clEnqueueCopyBuffer", copy},
    {"clEnqueueFillBuffer", fill},
    {"clEnqueueMapBuffer", map},
    {"clEnqueueUnmapMemObject", unmap},
    {"clEnqueueMigrateMemObjects", [](Inquiry& call) { call.check(rules::migration_flags_valid(call.get("flags"))); }},
    {"clCreatePipe", create_pipe},
    {"clSVMAlloc", allocate_svm},
    {"clEnqueueSVMMemcpy", copy_svm},
    {"clEnqueueSVMMemFill", fill},
    {"clEnqueueSVM", [](Inquiry& call) { call.require_pointer("svm_ptr"); }},
};

}  // namespace

rules::BufferFacts buffer_facts(cl_mem buffer) {
  auto* parent = ask_memory<cl_mem>(buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
  return {ask_memory<cl_mem_flags>(buffer, CL_MEM_FLAGS),
          ask<size_t>(vendor.clGetMemObjectInfo, buffer, CL_MEM_SIZE).value_or(SIZE_MAX), buffer,
          parent ? parent : buffer, ask_memory<size_t>(buffer, CL_MEM_OFFSET)};
}

std::optional<std::array<size_t, 3>> triple(Inquiry& call, std::string_view parameter) {
  if (!call.require_pointer(parameter)) return std::nullopt;
  const auto* sizes = call.get<const size_t*>(parameter);
  return std::array{sizes[0], sizes[1], sizes[2]};
}

void check_host_access(Inquiry& call, cl_mem memory) {
  call.require_pointer("ptr");
  if (call.info.name.starts_with("clEnqueueRead")) call.check(rules::host_may_read(buffer_facts(memory)));
  if (call.info.name.starts_with("clEnqueueWrite")) call.check(rules::host_may_write(buffer_facts(memory)));
}

void examine_buffer_call(Inquiry& call) { examine_with(kExaminers, call); }

}  // namespace claro::layer

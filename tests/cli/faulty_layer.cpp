// A loader layer that makes any driver misbehave when a buffer is read. FAULT is "wrong", "crash" or "hang".

#include <CL/cl_layer.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <string_view>

namespace {

const cl_icd_dispatch* driver = nullptr;

cl_int CL_API_CALL read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool, size_t offset, size_t size, void* out,
                               cl_uint wait_count, const cl_event* waits, cl_event* event) {
  const char* setting = std::getenv("FAULT");
  const std::string_view fault = setting ? setting : "";
  if (fault == "crash") raise(SIGKILL);
  while (fault == "hang") pause();
  const cl_int status =
      driver->clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, size, out, wait_count, waits, event);
  if (fault == "wrong") static_cast<unsigned char*>(out)[size - 1] ^= 0x40;
  return status;
}

}  // namespace

extern "C" {

[[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info name, size_t, void* value, size_t* size) {
  if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (value) *static_cast<cl_layer_api_version*>(value) = CL_LAYER_API_VERSION_100;
  if (size) *size = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}

[[gnu::visibility("default")]] cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* own_entries,
                                                  const cl_icd_dispatch** own) {
  static cl_icd_dispatch table{};
  driver = target;
  table.clEnqueueReadBuffer = read_buffer;
  *own_entries = std::min<cl_uint>(entries, sizeof table / sizeof(void*));
  *own = &table;
  return CL_SUCCESS;
}
}

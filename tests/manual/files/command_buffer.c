#include "setup.h"

/* Debian 12's headers have an earlier form of these. */
typedef struct command_buffer* cl_command_buffer_khr;
#define FETCH(result, name, ...) result (*name)(__VA_ARGS__) = clGetExtensionFunctionAddressForPlatform(platform, #name)
#define COMMAND(name, ...)                                                                                 \
  FETCH(cl_int, name, cl_command_buffer_khr, cl_command_queue, const cl_properties*, __VA_ARGS__, cl_uint, \
        const cl_uint*, cl_uint*, void*)

int main(void) {
  open_device();
  FETCH(cl_command_buffer_khr, clCreateCommandBufferKHR, cl_uint, const cl_command_queue*, const cl_properties*,
        cl_int*);
  COMMAND(clCommandNDRangeKernelKHR, cl_kernel, cl_uint, const size_t*, const size_t*, const size_t*);
  COMMAND(clCommandCopyBufferKHR, cl_mem, cl_mem, size_t, size_t, size_t);
  FETCH(cl_int, clFinalizeCommandBufferKHR, cl_command_buffer_khr);
  FETCH(cl_int, clEnqueueCommandBufferKHR, cl_uint, cl_command_queue*, cl_command_buffer_khr, cl_uint, const cl_event*,
        cl_event*);

  const size_t items = 1, bytes = sizeof(cl_int);
  cl_mem current = zeros(bytes), next = zeros(bytes);
  cl_kernel kernel =
      build_kernel("kernel void count(global int* to, global int* from) { *to = *from + 1; }", "count", "");
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &next);
  clSetKernelArg(kernel, 1, sizeof(cl_mem), &current);
#include "fragment.inc"
  assert(first_int(current) == 1000);
}

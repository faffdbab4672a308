#include "setup.h"

int main(void) {
  open_device();
#include "fragment.inc"
  assert(children);
  const cl_int count = 4;
  const size_t one = 1;
  cl_mem out = zeros(count * sizeof(cl_int));
  cl_kernel kernel = build_kernel("#include \"parent.cl\"", "parent", "-cl-std=CL3.0 -I .");
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &out);
  clSetKernelArg(kernel, 1, sizeof count, &count);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
  assert(first_int(out) == 1);
}

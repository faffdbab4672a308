#include <stdio.h>

#include "setup.h"

int main(void) {
  open_device();
  static char bytes[4096];
  const size_t length = fread(bytes, 1, sizeof bytes, popen("spirv-as constant.spvasm -o -", "r")), one = 1;
  const cl_int value = 42;
#include "fragment.inc"
  cl_mem out = zeros(sizeof value);
  cl_kernel kernel = clCreateKernel(program, "store", NULL);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &out);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
  assert(first_int(out) == value);
}

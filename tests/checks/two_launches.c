// Launches one kernel from two lines, on a buffer whose upload was sized in elements.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

int main(void) {
  const char* source = "kernel void twice(global int* out, global int* in) { *out = 2 * in[40]; }";
  const int values[64] = {0};
  const size_t one = 1;
  cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
  cl_device_id device = NULL;
  clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 0, NULL, "", NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "twice", NULL);
  cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof values, NULL, NULL);
  cl_mem in = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof values, NULL, NULL);
  clEnqueueWriteBuffer(queue, in, CL_TRUE, 0, 64, values, 0, NULL, NULL);
  clSetKernelArg(kernel, 0, sizeof out, &out);
  clSetKernelArg(kernel, 1, sizeof in, &in);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);  // first launch
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);  // second launch
  return clFinish(queue) != CL_SUCCESS;
}

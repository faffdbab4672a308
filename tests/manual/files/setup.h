/* What the programs in this folder start from: a queue on the first device. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <assert.h>

static cl_int status;
static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static inline void open_device(void) {
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
  assert(status == CL_SUCCESS);
}

static inline cl_kernel build_kernel(const char* source, const char* name, const char* options) {
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 0, NULL, options, NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, name, &status);
  assert(status == CL_SUCCESS);
  return kernel;
}

static inline cl_mem zeros(size_t bytes) {
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
  clEnqueueFillBuffer(queue, buffer, "", 1, 0, bytes, 0, NULL, NULL);
  clFinish(queue);
  return buffer;
}

static inline int first_int(cl_mem buffer) {
  int value = -1;
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL);
  return value;
}

// A libOpenCL.so.1 that knows nothing of layers, and has one function with an answer that no other loader gives.

#include <CL/cl.h>

extern "C" [[gnu::visibility("default")]] cl_int clGetPlatformIDs(cl_uint, cl_platform_id*, cl_uint*) {
  return CL_OUT_OF_HOST_MEMORY;
}

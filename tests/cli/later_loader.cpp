// A libOpenCL.so.1 of a later version of OpenCL, with a function that Claro has never heard of.

#include <CL/cl.h>

extern "C" {
[[gnu::visibility("default")]] cl_int clGetPlatformIDs(cl_uint, cl_platform_id*, cl_uint*) { return CL_SUCCESS; }
[[gnu::visibility("default")]] cl_int clFromTheFuture() { return 42; }
}

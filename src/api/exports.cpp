// The symbols that ICD loaders look up. Everything else is reached through the dispatch table.

#include "api/dispatch.h"

using claro::api::dispatch_table;

extern "C" {

[[gnu::visibility("default")]] cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id* platforms,
                                                             cl_uint* count) {
  return dispatch_table().clGetPlatformIDs(capacity, platforms, count);
}

[[gnu::visibility("default")]] cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info id, size_t size,
                                                        void* value, size_t* size_out) {
  return dispatch_table().clGetPlatformInfo(platform, id, size, value, size_out);
}

[[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  return dispatch_table().clGetExtensionFunctionAddress(name);
}
}

#pragma once

// libcuda, as the host program would call it.

#include <dlfcn.h>

#include "common/new_process.h"

namespace claro::test {

inline void* cuda_function(const char* name) { return dlsym(dlopen("libcuda.so.1", RTLD_NOW), name); }

template <class... Arguments>
int cuda(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(cuda_function(name))(arguments...);
}

inline bool is_mock() { return cuda_function("cuMockOpenGate"); }

#define TEST_ON_MOCK(name) TEST_IN_NEW_PROCESS_IF(is_mock(), name)
#define TEST_ON_REAL_GPU(name) TEST_IN_NEW_PROCESS_IF(!is_mock(), name)

}  // namespace claro::test

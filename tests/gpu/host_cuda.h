#pragma once

// libcuda, as the host program would call it.

#include <dlfcn.h>

namespace claro::test {

inline void* cuda_function(const char* name) { return dlsym(dlopen("libcuda.so.1", RTLD_NOW), name); }

template <class... Arguments>
int cuda(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(cuda_function(name))(arguments...);
}

inline bool is_mock() { return cuda_function("cuMockOpenGate"); }

}  // namespace claro::test

// Loads and stores of vectors at addresses that are aligned only for one element.

#include "builtins/overloads.h"

#define LOAD(Space, T, N) \
  BUILTIN T##N vload##N(size_t offset, const Space T* from) { return ((const Space Unaligned_##T##N*)from)[offset]; }
#define STORE(Space, T, N) \
  BUILTIN void vstore##N(T##N value, size_t offset, Space T* to) { ((Space Unaligned_##T##N*)to)[offset] = value; }

#define ACCESS(T, N)                                                 \
  typedef T##N __attribute__((aligned(sizeof(T)))) Unaligned_##T##N; \
  READABLE_SPACES(LOAD, T, N)                                        \
  WRITABLE_SPACES(STORE, T, N)

#define LOAD_THREE(Space, T)                                \
  BUILTIN T##3 vload3(size_t offset, const Space T* from) { \
    from += 3 * offset;                                     \
    return (T##3)(from[0], from[1], from[2]);               \
  }
#define STORE_THREE(Space, T)                                    \
  BUILTIN void vstore3(T##3 value, size_t offset, Space T* to) { \
    to += 3 * offset;                                            \
    to[0] = value.x, to[1] = value.y, to[2] = value.z;           \
  }

// clang-format off
#define ACCESSES(T, ...)                                \
  ACCESS(T, 2) ACCESS(T, 4) ACCESS(T, 8) ACCESS(T, 16)  \
  READABLE_SPACES(LOAD_THREE, T) WRITABLE_SPACES(STORE_THREE, T)
// clang-format on

ALL_TYPES(ACCESSES)

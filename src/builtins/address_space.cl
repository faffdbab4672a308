// Questions about generic pointers. Clang calls the first three by these names for to_global and its kin.

#include "builtins/overloads.h"
#include "builtins/primitives.h"

HELPER bool is_global(const void* pointer) { return !__claro_is_local(pointer) & !__claro_is_private(pointer); }

global void* __to_global(void* pointer) { return is_global(pointer) ? (global void*)pointer : NULL; }
local void* __to_local(void* pointer) { return __claro_is_local(pointer) ? (local void*)pointer : NULL; }
private
void* __to_private(void* pointer) { return __claro_is_private(pointer) ? (private void*)pointer : NULL; }

BUILTIN cl_mem_fence_flags get_fence(const void* pointer) {
  return __claro_is_local(pointer) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}
BUILTIN cl_mem_fence_flags get_fence(void* pointer) { return get_fence((const void*)pointer); }

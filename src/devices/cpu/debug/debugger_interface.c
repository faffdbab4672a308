/* The two symbols through which gdb and lldb learn of code that is made at run time. They have a library of their own
   because a debugger finds them in a stripped file only if they are exported, and the driver exports nothing else. */

#include <stdint.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the debuggers choose these names
__attribute__((visibility("default"))) struct {
  uint32_t version, action;
  void *changed, *first;
} __jit_debug_descriptor = {1, 0, 0, 0};

__attribute__((visibility("default"), noinline)) void __jit_debug_register_code(void) { __asm__ volatile(""); }
// NOLINTEND(bugprone-reserved-identifier)

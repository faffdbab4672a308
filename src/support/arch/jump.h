#pragma once

/// Defines the C function `name` as a jump to `target`, which has type `Pointer`. C++ has no other way to name a
/// function after a template's instance.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define CLARO_DEFINE_JUMP(name, Pointer, target)                                                             \
  extern const Pointer entry_##name asm("claro_entry_" #name);                                               \
  constinit const Pointer entry_##name = target;                                                             \
  asm(".pushsection .text\n.globl " #name "\n.type " #name ", @function\n" #name ": jmp *claro_entry_" #name \
      "(%rip)\n.size " #name ", . - " #name "\n.popsection");
// NOLINTEND(bugprone-macro-parentheses)

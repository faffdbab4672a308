#pragma once

// Declarations of libclc's functions. The packer takes each one that is called from libclc's bitcode.

#include "builtins/real/real.h"

#define MANGLED_REAL BY_PRECISION("f", "d")

/// Declares libclc_NAME. `length` is that of the name, as its mangled form spells it.
#define LIBCLC_1(length, name) \
  __attribute__((const)) real libclc_##name(real) __asm("__libclc._Z" #length #name MANGLED_REAL);
#define LIBCLC_2(length, name, Y, mangled_y) \
  __attribute__((const)) real libclc_##name(real, Y) __asm("__libclc._Z" #length #name MANGLED_REAL mangled_y);

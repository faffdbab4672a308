// RUN: claro-compiler %s --target sm_90 | FileCheck %s
// RUN: not claro-compiler %s --target x86-64-v3

// CHECK: cvt.rzi.u64.f32 %rd{{[0-9]+}}, %r{{[0-9]+}};
// CHECK: add.u16 %rs{{[0-9]+}}, %rs{{[0-9]+}}, 4;
// CHECK: mov.u32 %r{{[0-9]+}}, %laneid;
kernel void classes(global ulong* out, float x, ushort h) {
  ulong whole;
  uint lane;
  asm volatile("cvt.rzi.u64.f32 %0, %1;" : "=l"(whole) : "f"(x));
  __asm__ volatile("add.u16 %0, %0, %1;" : "+h"(h) : "n"(4));
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane)::"memory");
  *out = whole + h + lane;
}

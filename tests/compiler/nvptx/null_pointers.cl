// RUN: claro-compiler %s --target sm_90 | FileCheck %s
// RUN: claro-compiler %s --target sm_90 -- -cl-opt-disable | FileCheck %s

// LLVM narrows `found` to an address on the stack, and widens it again to keep it.
// CHECK: setp.eq.b64 [[IS_NULL:%p[0-9]+]], [[NARROW:%rd[0-9]+]], 0;
// CHECK: cvta.local.u64 [[WIDE:%rd[0-9]+]], [[NARROW]];
// CHECK: selp.b64 {{%rd[0-9]+}}, 0, [[WIDE]], [[IS_NULL]];
kernel void k(global int* p) {
  int values[4] = {p[1], p[2], p[3], p[4]};
  private int* found = 0;
  for (int i = 0; i < p[0]; ++i) {
    if (p[8 + i]) found = values + (i & 3);
    if (p[16 + i]) *found += 1;
  }
  private int* volatile kept = found;
  p[0] = kept ? *kept : -1;
}

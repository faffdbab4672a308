// RUN: not claro-compiler %s | FileCheck %s

kernel void k(global int4* v, int i) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: a swizzle of three components has no fourth to write
  v->xyz.hi = (int2)(8, 9);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: a swizzle of three components has no fourth to write
  ++v->wzy.odd[i];
}

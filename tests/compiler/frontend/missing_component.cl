// RUN: not claro-compiler %s | FileCheck %s
// RUN: not claro-compiler %s -- -cl-std=CLC++2021 | FileCheck %s --check-prefixes=CHECK,CXX

kernel void k(global int4* v, int i) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: a swizzle of three components has no fourth to write
  v->xyz.hi = (int2)(8, 9);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: a swizzle of three components has no fourth to write
  ++v->wzy.odd[i];
#ifdef __cplusplus
  // CXX: :[[@LINE+1]]:{{[0-9]+}}: error: a swizzle that is written by subscript must stand alone
  (++i, v->wx)[1] = 8;
#endif
}

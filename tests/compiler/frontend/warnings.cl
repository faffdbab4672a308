// RUN: claro-compiler %s --print portable 2>&1 >/dev/null | FileCheck %s -DLEVEL=warning
// RUN: not claro-compiler %s -- -Werror | FileCheck %s -DLEVEL=error
// RUN: claro-compiler %s --print portable -- -w 2>&1 >/dev/null | count 0

kernel void mixed(global float* in, global int* out) {
  // CHECK: <source>:[[@LINE+1]]:15: [[LEVEL]]: incompatible pointer types
  global int* bits = in;
  // CHECK-NEXT: | global int* bits = in;
  // CHECK-NEXT: | ^
  *out = *bits;
}

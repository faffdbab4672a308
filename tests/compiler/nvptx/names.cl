// RUN: claro-compiler %s --target sm_90 --kernel k | FileCheck %s
// RUN: claro-compiler %s --target sm_90 --kernel _ | FileCheck %s --check-prefix=KERNEL

// CHECK-DAG: .b8 A7$[
// CHECK-DAG: .b8 param0$[
// CHECK-DAG: .b8 k_param_0$[
// CHECK-DAG: .func {{.*}} WARP_SZ$(
// CHECK: .entry k(
constant int A7[] = {1, 5, 2}, param0[] = {3, 7, 4}, k_param_0[] = {9, 6, 8};

int WARP_SZ(int n) { return n < 3 ? A7[n] : WARP_SZ(n - 1) * WARP_SZ(n - 2) + param0[n % 3]; }

kernel void k(global int* p) { p[0] = WARP_SZ(p[1]) + k_param_0[p[2]]; }

// KERNEL: .entry _$(
kernel void _(global int* p) { p[0] = A7[p[1]]; }

// A GPU has no library, so the PTX may declare no function.
// RUN: claro-compiler %s --target sm_70 | FileCheck %s --implicit-check-not=call.uni

// CHECK: .entry wide(
kernel void wide(global long long* p, global double* d, global float* f) {
  p[0] = p[1] / p[2] + (long long)d[0] + (unsigned long long)f[0] % p[3];
  d[1] = p[4] * 1.5L;
  f[1] = (unsigned long long)p[5];
}

// CHECK: .entry maths(
kernel void maths(global double* d, int n) {
  d[0] = __builtin_powi(d[1], n) + __builtin_log(d[2]) + __builtin_expf(d[3]) + __builtin_lround(d[4]);
}

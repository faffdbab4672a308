// RUN: claro-compiler %s --target sm_90 --feature cl_khr_fp16 | FileCheck %s --check-prefix=KEPT
// RUN: claro-compiler %s --target sm_90 --feature cl_khr_fp16 -- -cl-denorms-are-zero | FileCheck %s

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// KEPT-NOT: ftz

// CHECK-LABEL: .entry floats(
// CHECK: sqrt.approx.ftz.f32
// CHECK: div.full.ftz.f32
// CHECK: mul.rn.ftz.f32
// CHECK-NEXT: st.global
kernel void floats(global float* p) { p[0] = sqrt(p[1]) / p[2] * 3; }

// CHECK-LABEL: .entry others(
// CHECK-NOT: ftz
kernel void others(global half* p, global double* q) {
  p[0] = p[1] < p[2] ? p[1] * p[2] : -p[3];
  q[0] = q[1] * q[2];
}

// RUN: claro-compiler %s --target sm_90 | FileCheck %s --check-prefixes=CHECK,USUAL
// RUN: claro-compiler %s --target sm_90 -- -cl-fp32-correctly-rounded-divide-sqrt | FileCheck %s --check-prefixes=CHECK,EXACT
// RUN: claro-compiler %s --target sm_90 -- -cl-fast-relaxed-math | FileCheck %s --check-prefixes=CHECK,RELAXED

// CHECK-LABEL: .entry roots(
// USUAL: sqrt.approx.f32
// USUAL: div.full.f32
// EXACT: sqrt.rn.f32
// EXACT: div.rn.f32
// RELAXED: div.approx.f32
kernel void roots(global float* p) { p[0] = sqrt(p[1]) / p[2]; }

// CHECK-LABEL: .entry waves(
// USUAL-NOT: sin.approx
// RELAXED: sin.approx.f32
// CHECK: ex2.approx.ftz.f32
kernel void waves(global float* p) { p[0] = exp(sin(p[1])); }

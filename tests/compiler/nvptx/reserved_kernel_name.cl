// RUN: claro-compiler %s --target sm_90 | FileCheck %s

// CHECK: .entry A7$(
kernel void A7(global int* p) { *p = 7; }

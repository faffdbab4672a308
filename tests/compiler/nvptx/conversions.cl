// RUN: claro-compiler %s --target sm_90 -- -cl-denorms-are-zero | FileCheck %s

// CHECK-LABEL: .entry whole_byte
// CHECK: prmt.b32
// CHECK: fma.rn.ftz.f32
kernel void whole_byte(global float* out, uint word) { *out = (word >> 24) * 0.3f; }

// CHECK-LABEL: .entry masked_byte
// CHECK: and.b{{16|32}} {{.*}}, {{240|-16}};
kernel void masked_byte(global float* out, uint word) { *out = (uchar)((uchar)word & 0xf0); }

// CHECK-LABEL: .entry flushed_factor
// CHECK-NOT: fma
// CHECK: ret;
kernel void flushed_factor(global float* out, global uchar* in) { *out = *in * 0x1p-130f; }

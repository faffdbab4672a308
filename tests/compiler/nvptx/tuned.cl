// RUN: claro-compiler %s --target sm_90 | FileCheck %s --check-prefix=GENERAL
// RUN: claro-compiler %s --target sm_90 --local 256,1,1 --global 16777216,1,1 --argument 2,16777216 | FileCheck %s

// GENERAL-NOT: ld.global.nc
// GENERAL: ld.global.b32
// GENERAL-NOT: ld.global

// CHECK: .reqntid 256, 1, 1
// CHECK-NOT: bra
// CHECK-COUNT-4: ld.global.nc.b32
// The division must round as the general code's does, so the assembler may not see its divisor.
// CHECK: div.full.f32 {{%r[0-9]+, %r[0-9]+, %r[0-9]+}};
kernel void scale(global float* out, global const float* in, int n) {
  int i = get_global_id(0);
  if (i < n) out[i] = in[i] / n;
}

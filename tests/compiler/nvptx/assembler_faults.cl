// RUN: claro-compiler %s --target sm_90 | FileCheck %s

// CHECK-LABEL: .entry low_bits(
// CHECK: cvt.u16.u32 %narrow0, %r{{[0-9]+}}; st.global.b8 [%rd{{[0-9]+}}], %narrow0;
// CHECK: cvt.u32.u64 %narrow0, %rd{{[0-9]+}}; st.global.b32 [%rd{{[0-9]+}}], %narrow0;
kernel void low_bits(global uchar* byte, global uint* word, float x, double y) {
  *byte = as_uint(x + 1);
  *word = as_ulong(y + 1);
}

// CHECK-LABEL: .entry packed(
// CHECK-NOT: 16x2
kernel void packed(global ushort4* shorts, global char2* chars) {
  shorts[0] = max(shorts[1] - (ushort4)3, shorts[2]);
  chars[0] += chars[1];
}

// CHECK-LABEL: .entry high_halves(
// CHECK-NOT: mul.hi
// CHECK-DAG: mul.wide.u32 %product,
// CHECK-DAG: mul.wide.s32 %product,
// CHECK-NOT: mul.hi
kernel void high_halves(global uint* u, global int* s) {
  u[0] += mul_hi(u[1], u[2]);
  s[0] += s[1] / 3;
}

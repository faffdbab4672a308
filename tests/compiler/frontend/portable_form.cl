// RUN: claro-compiler %s --print portable | FileCheck %s --implicit-check-not=__claro --implicit-check-not=noundef --implicit-check-not=tbaa
// RUN: claro-compiler %s --print portable -- -cl-opt-disable -O0 | FileCheck %s --implicit-check-not=optnone

// CHECK: target triple = "spir64"

// CHECK-LABEL: define {{.*}} @__clang_ocl_kern_imp_arithmetic(
kernel void arithmetic(global float* f, global int* i, global uchar4* v) {
  // CHECK: call spir_func float @_Z3sinf(
  // CHECK: call float @llvm.fmuladd.f32(
  f[0] = sin(f[1]) * f[2] + f[3];
  // CHECK:      [[COUNT:%.*]] = and i32 {{.*}}, 31
  // CHECK-NEXT: shl i32 {{.*}}, [[COUNT]]
  i[0] <<= i[1];
  // CHECK:      [[COUNTS:%.*]] = and <4 x i8> {{.*}}, splat (i8 7)
  // CHECK-NEXT: lshr <4 x i8> {{.*}}, [[COUNTS]]
  v[0] = v[1] >> v[2];
  // CHECK: ashr i32 {{.*}}, 1,
  i[2] = i[3] >> 33;
#pragma unroll 4
  for (int n = 0; n < i[0]; ++n) f[n] = 0;
}

// CHECK: !"llvm.loop.unroll.count", i32 4

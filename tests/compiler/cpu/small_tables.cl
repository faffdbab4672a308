// A small constant table stays in registers.
// RUN: claro-compiler %s | FileCheck %s --implicit-check-not=gathers
// RUN: claro-compiler %s --kernel entry --llvm -claro-print-entry 2>&1 | FileCheck %s --check-prefix AVX2
// RUN: claro-compiler %s --kernel entry --target x86-64-v4 --llvm -claro-print-entry 2>&1 | FileCheck %s --check-prefix AVX512

constant float edges[12] = {1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233};
constant uchar bytes[16] __attribute__((aligned(16))) = {1, 2, 3, 4, 5, 6, 7, 8, 9};

// AVX2:   @llvm.x86.avx2.permd
// AVX512: @llvm.x86.avx512.permvar.si.512
kernel void entry(global float* out, global const int* in) { out[get_global_id(0)] = edges[in[get_global_id(0)]]; }

// CHECK: kernel 'between_entries', line [[@LINE+2]]: a load gathers
kernel void between_entries(global uint* out, global const int* in) {
  out[get_global_id(0)] = *(constant uint*)(bytes + in[get_global_id(0)]);
}

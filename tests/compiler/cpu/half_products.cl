// A product of halves goes into its sum unrounded, which takes two conversions and not four.
// RUN: claro-compiler %s --feature cl_khr_fp16 --width 8 --llvm -claro-print-entry 2>&1 | FileCheck %s

// CHECK-NOT: fmul
// CHECK:     call <8 x float> @llvm.fma
// CHECK:     fptrunc <8 x float>
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void scale(global half* data, half a, half b) { data[get_global_id(0)] = data[get_global_id(0)] * a + b; }

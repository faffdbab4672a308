// A row's loop covers only the work-items that a guard lets through.
// RUN: claro-compiler %s --kernel both_ends --llvm -claro-print-entry 2>&1 | FileCheck %s
// RUN: claro-compiler %s --kernel marks_others --llvm -claro-print-entry 2>&1 | FileCheck %s --check-prefix WHOLE

// CHECK-DAG: @llvm.smax.i64
// CHECK-DAG: @llvm.smin.i64
// CHECK-DAG: and i32 {{.*}}, -{{8|16|32}}
kernel void both_ends(global float* data, int first, int last) {
  int i = get_global_id(0);
  if (i >= first && i <= last) data[i] *= 2;
}

// WHOLE:     define
// WHOLE-NOT: @llvm.smin.i64
kernel void marks_others(global float* data, global float* others, int n) {
  int i = get_global_id(0);
  others[i] = 1;
  if (i < n) data[i] *= 2;
}

// What one step along a row has read ahead stays in a register for the next. Whatever the row's length, four steps
// then load each row once and store it once.
// RUN: claro-compiler %s --plan width=8 --llvm -claro-print-entry 2>&1 | FileCheck %s

// CHECK-COUNT-8: load <4 x float>
// CHECK-NOT:     load float
// CHECK-COUNT-8: store <4 x float>
kernel void backwards(global float* x) {
  int row = get_global_id(0) * 1024;
  for (int j = 1023; j > 0; --j) x[row + j] /= 2 + x[row + j - 1];
}

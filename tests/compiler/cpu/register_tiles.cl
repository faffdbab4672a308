// A small private array that loops index ends up in registers, and the loops are gone.
// RUN: claro-compiler %s --width 8 --llvm -print-after=adce 2>&1 | FileCheck %s

// CHECK:          define internal void @tile.item(
// CHECK-NOT:      {{ phi |getelementptr.*%private_memory}}
// CHECK-COUNT-20: fmul float
// CHECK-NOT:      phi
// CHECK:          ret void
kernel void tile(global float* data, int n) {
  float row[20];
  for (int i = 0; i < 20; ++i) row[i] = data[i * n + get_global_id(0)];
  for (int i = 0; i < 20; ++i) data[i * n + get_global_id(0)] = row[i] * row[(i + 1) % 20] * 3;
}

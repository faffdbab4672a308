// A turn of a search tests once whether any lane goes on.
// RUN: claro-compiler %s --width 8 --llvm -claro-print-entry 2>&1 | FileCheck %s

// CHECK:     fcmp {{.*}} <8 x float>
// CHECK:     icmp {{eq|ne}} i8
// CHECK-NOT: icmp {{eq|ne}} i8
kernel void search(global int* found, global const float* table, global const float* key, int n) {
  int at = n;
  for (int k = 0; k < n; ++k)
    if (table[k] >= key[get_global_id(0)]) {
      at = k;
      break;
    }
  found[get_global_id(0)] = at;
}

// A clamp that only idle lanes feel does not make the others gather, before a barrier or after it.
// RUN: claro-compiler %s --local 16,1,1 --width 16 --llvm -claro-print-entry 2>&1 | FileCheck %s

// CHECK: icmp {{eq|ne}} <16 x i32>
// CHECK: load <16 x float>, ptr addrspace(3)
kernel void left(global float* data, int first) {
  local float row[16];
  int x = get_local_id(0), before = max(x - 1, first);
  row[x] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (x > first) data[get_global_id(0)] = row[before];
}

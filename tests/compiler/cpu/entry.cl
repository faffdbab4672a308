// The whole back end: inlining, the item function, regions and the loops of the entry.
// RUN: claro-compiler %s --width 8 --llvm -claro-print-entry 2>&1 | FileCheck %s
// RUN: claro-compiler %s --width 8 --partial --llvm -claro-print-entry 2>&1 | FileCheck %s --check-prefix=PARTIAL
// RUN: claro-compiler %s --width 1 --llvm -claro-print-entry 2>&1 | FileCheck %s --check-prefix=SCALAR

// CHECK:       define hidden void @claro.entry(
// CHECK-NOT:   alloca
// CHECK-DAG:   load <8 x float>, ptr addrspace(1)
// CHECK-DAG:   store <8 x float> {{.*}}, ptr addrspace(3)
// CHECK-DAG:   shufflevector <8 x float> {{.*}} <i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
// CHECK-NOT:   {{@__claro|masked|define}}
// PARTIAL-DAG: load <8 x float>, ptr addrspace(1)
// PARTIAL-DAG: @llvm.masked.load.v8f32.p1
// SCALAR:      define hidden void @claro.entry(
// SCALAR-NOT:  x float>
float mirrored(local float* tile) { return tile[get_local_size(0) - 1 - get_local_id(0)]; }

kernel void mirror(global float* data, local float* tile) {
  tile[get_local_id(0)] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = mirrored(tile);
}

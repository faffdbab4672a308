; RUN: claro-opt -passes=claro-place-local,claro-relax-local-atomics %s | FileCheck %s

; CHECK-NOT: @bins
@bins = internal addrspace(3) global [4 x i32] undef, align 4

; CHECK-LABEL: @count(
; CHECK:       getelementptr i8, ptr addrspace(3) %memory
; CHECK:       load i32, ptr addrspace(3)
; CHECK-NEXT:  add i32
; CHECK-NEXT:  store i32
; CHECK-NEXT:  atomicrmw add ptr addrspace(1) %total
define void @count(ptr addrspace(1) %total, ptr addrspace(3) "claro-role"="local_memory.0" %memory) {
  %a = atomicrmw add ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @bins, i64 8), i32 1 monotonic
  %b = atomicrmw add ptr addrspace(1) %total, i32 1 monotonic
  ret void
}

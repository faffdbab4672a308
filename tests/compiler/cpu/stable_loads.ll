; RUN: claro-opt -passes=claro-stable-loads %s | FileCheck %s

@tile = addrspace(3) global [64 x i32] undef
@pivot = addrspace(3) global i32 undef
declare void @__claro_barrier() convergent

; CHECK:      %overwritten = load {{.*}}, align 4{{$}}
; CHECK-NEXT: %written_later = load {{.*}} !claro.stable
; CHECK-NEXT: %written_by_other_groups = load {{.*}}, align 4{{$}}
; CHECK-NEXT: %input = load {{.*}} !claro.stable
define void @k(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %flag, i32 %id) {
  %overwritten = load i32, ptr addrspace(3) @tile
  %written_later = load i32, ptr addrspace(3) @pivot
  %written_by_other_groups = load i32, ptr addrspace(1) %flag
  %input = load i32, ptr addrspace(1) %in
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  store i32 1, ptr addrspace(3) %own
  call void @__claro_barrier()
  store i32 2, ptr addrspace(3) @pivot
  store i32 3, ptr addrspace(1) %flag
  ret void
}

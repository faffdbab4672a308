; RUN: claro-opt -passes='claro-split-at-barriers,function(instsimplify,adce)' %s | FileCheck %s

declare void @__claro_barrier() convergent

; %shared is kept once for the group, %own for each work-item, and %address is recomputed.
; CHECK-LABEL: @straight.region0(
; CHECK-NOT:   __claro_barrier
; CHECK-DAG:   store i32 %shared, ptr [[GROUP:%[0-9]+]], align 8
; CHECK-DAG:   store float %own,
; CHECK-NOT:   ptrtoint
; CHECK:       store i32 1, ptr %out
; CHECK-LABEL: @straight.region1(
; CHECK-DAG:   getelementptr i8, ptr %in, i64 8
; CHECK-DAG:   getelementptr float, ptr %p, i32 %id
; CHECK-DAG:   load float
; CHECK-NOT:   ptr %out,
; CHECK:       ret void
define void @straight(ptr %p, i32 "claro-consecutive" %id, i32 "claro-consecutive" "claro-role"="lane.0" %lane,
                      ptr "claro-role"="private_memory.0" %arena, ptr "claro-role"="carried_in.0" %in,
                      ptr "claro-role"="carried_out.0" %out) "claro-width"="8" {
  %shared = load i32, ptr %p, !claro.stable !{}
  %address = getelementptr float, ptr %p, i32 %id
  %own = load float, ptr %address
  call void @__claro_barrier()
  store float %own, ptr %address
  store i32 %shared, ptr %p
  ret void
}

; A work-item that has returned sits out the later regions.
; CHECK-LABEL: @early_return.region1(
; CHECK:       br i1 {{.*}}, label %gone
define void @early_return(ptr %p, i1 "claro-varying" %leave, i32 "claro-consecutive" "claro-role"="lane.0" %lane,
                          ptr "claro-role"="private_memory.0" %arena, ptr "claro-role"="carried_in.0" %in,
                          ptr "claro-role"="carried_out.0" %out) "claro-width"="8" {
  br i1 %leave, label %done, label %stay
stay:
  call void @__claro_barrier()
  store i32 1, ptr %p
  br label %done
done:
  ret void
}

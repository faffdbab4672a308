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

; The sum has one home on its way round the loop, so the region that only passes it on leaves that alone.
; CHECK-LABEL: @round_a_loop.region1(
; CHECK:       store float
; CHECK-LABEL: @round_a_loop.region2(
; CHECK-NOT:   store float {{.*}}, ptr %{{[0-9]+}}
; CHECK:       {{^}}}
define void @round_a_loop(ptr %p, i1 %again, i32 "claro-consecutive" %id,
                          i32 "claro-consecutive" "claro-role"="lane.0" %lane,
                          ptr "claro-role"="private_memory.0" %arena, ptr "claro-role"="carried_in.0" %in,
                          ptr "claro-role"="carried_out.0" %out) "claro-width"="8" {
start:
  br label %loop
loop:
  %sum = phi float [ 0.0, %start ], [ %next, %loop ]
  call void @__claro_barrier()
  %address = getelementptr float, ptr %p, i32 %id
  %term = load float, ptr %address
  %next = fadd float %sum, %term
  call void @__claro_barrier()
  br i1 %again, label %loop, label %done
done:
  store float %next, ptr %address
  ret void
}

; A pointer into a small object that only accesses see is kept as a 32-bit offset, once for the vector.
; CHECK-LABEL: @walking.region1(
; CHECK:       load i32
; CHECK:       sext i32
; CHECK-NOT:   store i64
; CHECK:       {{^}}}
define void @walking(ptr "claro-small" %p, i1 %again, i32 "claro-consecutive" %id,
                     i32 "claro-consecutive" "claro-role"="lane.0" %lane,
                     ptr "claro-role"="private_memory.0" %arena, ptr "claro-role"="carried_in.0" %in,
                     ptr "claro-role"="carried_out.0" %out) "claro-width"="8" {
start:
  %first = getelementptr float, ptr %p, i32 %id
  br label %loop
loop:
  %at = phi ptr [ %first, %start ], [ %next, %loop ]
  call void @__claro_barrier()
  store float 1.0, ptr %at
  %next = getelementptr float, ptr %at, i32 64
  br i1 %again, label %loop, label %done
done:
  ret void
}

; RUN: claro-opt -passes='claro-place-private,instcombine<no-verify-fixpoint>' %s | FileCheck %s

; Lanes are 4 bytes apart and elements 8 * 4.
; CHECK-LABEL: @interleaved(
; CHECK-NOT:   alloca
; CHECK-DAG:   shl nuw nsw i64 %{{.*}}, 2
; CHECK-DAG:   shl i64 %i, 5
define float @interleaved(i64 %i, i32 "claro-role"="lane.0" %lane, ptr "claro-role"="private_memory.0" %arena) #0 {
  %table = alloca [10 x float]
  %at = getelementptr float, ptr %table, i64 %i
  %v = load float, ptr %at
  ret float %v
}

; A callee expects the ordinary layout, so each lane gets 40 bytes in a row.
; CHECK-LABEL: @escaping(
; CHECK-NOT:   alloca
; CHECK:       mul nuw nsw i64 %{{.*}}, 40
declare void @fill(ptr)
define void @escaping(i32 "claro-role"="lane.0" %lane, ptr "claro-role"="private_memory.0" %arena) #0 {
  %table = alloca [10 x float]
  call void @fill(ptr %table)
  ret void
}

; CHECK: "claro-private-bytes"="320"
attributes #0 = { "claro-width"="8" }

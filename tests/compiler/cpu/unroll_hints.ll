; RUN: claro-opt -passes=claro-unroll-hints %s | FileCheck %s

declare void @__claro_barrier() convergent

; CHECK-LABEL: @loops(
; CHECK:       label %tile, label %sync, !llvm.loop [[TILE:![0-9]+]]
; CHECK:       label %sync, label %long, !llvm.loop [[SYNC:![0-9]+]]
; CHECK:       label %long, label %done{{$}}
; CHECK:       [[TILE]] = distinct !{[[TILE]], [[FULL:![0-9]+]]}
; CHECK:       [[FULL]] = !{!"llvm.loop.unroll.full"}
; CHECK:       [[SYNC]] = distinct !{[[SYNC]], [[NEVER:![0-9]+]]}
; CHECK:       [[NEVER]] = !{!"llvm.loop.unroll.disable"}
define void @loops(ptr %p) {
entry:
  %sums = alloca [128 x float]
  br label %tile
tile:
  %i = phi i32 [0, %entry], [%i1, %tile]
  %at = getelementptr float, ptr %sums, i32 %i
  store float 0.0, ptr %at
  %i1 = add nsw i32 %i, 1
  %i.more = icmp slt i32 %i1, 128
  br i1 %i.more, label %tile, label %sync
sync:
  %j = phi i32 [0, %tile], [%j1, %sync]
  call void @__claro_barrier()
  %j1 = add nsw i32 %j, 1
  %j.more = icmp slt i32 %j1, 4
  br i1 %j.more, label %sync, label %long
long:
  %k = phi i32 [0, %sync], [%k1, %long]
  store i32 %k, ptr %p
  %k1 = add nsw i32 %k, 1
  %k.more = icmp slt i32 %k1, 128
  br i1 %k.more, label %long, label %done
done:
  ret void
}

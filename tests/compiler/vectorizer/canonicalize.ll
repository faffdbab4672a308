; RUN: claro-opt -passes=claro-canonicalize %s | FileCheck %s

; CHECK-LABEL: @switch_and_returns(
; CHECK-NOT:   switch i32
; CHECK-NOT:   unreachable
; CHECK:       ret void
; CHECK-NOT:   ret void
define void @switch_and_returns(i32 %x, ptr %p) {
entry:
  switch i32 %x, label %other [i32 1, label %one
                               i32 5, label %never]
one:
  store i32 1, ptr %p
  ret void
never:
  store i32 2, ptr %p
  unreachable
other:
  ret void
}

; Both ways into the cycle go through one header, and the sum leaves through a phi.
; CHECK-LABEL: @irreducible(
; CHECK-DAG:   irr.guard:
; CHECK-DAG:   %sum.lcssa = phi i32
define void @irreducible(i1 %c, ptr %p) {
entry:
  br i1 %c, label %a, label %b
a:
  store i32 0, ptr %p
  br label %b
b:
  %sum = load i32, ptr %p
  %done = icmp eq i32 %sum, 7
  br i1 %done, label %out, label %a
out:
  store i32 %sum, ptr %p
  ret void
}

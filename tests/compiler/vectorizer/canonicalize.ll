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

; The loop goes on only if a row or a column is left, so the column is never reset.
; CHECK-LABEL: @rounded_range(
; CHECK: %x = phi i64 [ %x0, %entry ], [ %x.kept, %loop ]
; CHECK: %y.next = select i1 %rows, i64 %y.on, i64 %y0
; CHECK: %x.kept = select i1 %rows, i64 %x, i64 %x.on
define void @rounded_range(i64 %x0, i64 %y0, i64 %step, i64 %n) {
entry:
  br label %loop
loop:
  %x = phi i64 [ %x0, %entry ], [ %x.kept, %loop ]
  %y = phi i64 [ %y0, %entry ], [ %y.next, %loop ]
  %x.on = add i64 %x, %step
  %y.on = add i64 %y, %step
  %columns = icmp ult i64 %x.on, %n
  %rows = icmp ult i64 %y.on, %n
  %x.next = select i1 %columns, i64 %x.on, i64 %x0
  %y.next = select i1 %rows, i64 %y.on, i64 %y0
  %x.kept = select i1 %rows, i64 %x, i64 %x.next
  %more = select i1 %rows, i1 true, i1 %columns
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @index_that_is_read_afterwards(
; CHECK: %i = phi i64 [ %first, %entry ], [ %on, %loop ]
; CHECK: %next = select i1 %ends, i64 %first, i64 %on
define i64 @index_that_is_read_afterwards(i64 %first, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %first, %entry ], [ %next, %loop ]
  %on = add i64 %i, 64
  %ends = icmp uge i64 %on, %n
  %next = select i1 %ends, i64 %first, i64 %on
  br i1 %ends, label %done, label %loop
done:
  ret i64 %next
}

; CHECK-LABEL: @index_from_both_paths(
; CHECK:      join:
; CHECK-NEXT: %other = phi i64 [ %left.next, %left ], [ %right.last, %right ]
; CHECK-NEXT: [[SUM:%.*]] = add i32 %i, 1
; CHECK-NEXT: [[INDEX:%.*]] = sext i32 [[SUM]] to i64
; CHECK-NEXT: add i64 [[INDEX]], %other
define i64 @index_from_both_paths(i32 %i, i1 %which) {
entry:
  br i1 %which, label %left, label %right
left:
  %left.sum = add nsw i32 %i, 1
  %left.next = sext i32 %left.sum to i64
  br label %join
right:
  %right.sum = add i32 %i, 1
  %right.next = sext i32 %right.sum to i64
  %right.less = add i32 %i, -1
  %right.last = sext i32 %right.less to i64
  br label %join
join:
  %index = phi i64 [ %left.next, %left ], [ %right.next, %right ]
  %other = phi i64 [ %left.next, %left ], [ %right.last, %right ]
  %both = add i64 %index, %other
  ret i64 %both
}

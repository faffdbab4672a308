; RUN: claro-opt -passes='claro-widen,function(instsimplify,adce)' %s | FileCheck %s

; CHECK-LABEL: @uniform_branch.wide(
; CHECK:       br i1 %c,
; CHECK-NOT:   select
; CHECK:       store <4 x i32> %v
define void @uniform_branch(i1 %c, i32 "claro-varying" %v, ptr %p, i64 "claro-consecutive" %id) #0 {
entry:
  br i1 %c, label %then, label %exit
then:
  %at = getelementptr i32, ptr %p, i64 %id
  store i32 %v, ptr %at
  br label %exit
exit:
  ret void
}

; The uniform load must not run when no lane wants it.
; CHECK-LABEL: @divergent_branch.wide(
; CHECK:       [[BITS:%.*]] = bitcast <4 x i1> %c to i4
; CHECK-NEXT:  [[ANY:%.*]] = icmp ne i4 [[BITS]], 0
; CHECK-NEXT:  br i1 [[ANY]], label %then.active, label %exit
; CHECK:       then.active:
; CHECK-NEXT:  load i32, ptr %q
; CHECK:       select <4 x i1> %c,
define void @divergent_branch(i1 "claro-varying" %c, ptr %q, ptr %p, i64 "claro-consecutive" %id) #0 {
entry:
  br i1 %c, label %then, label %exit
then:
  %loaded = load i32, ptr %q
  br label %exit
exit:
  %v = phi i32 [0, %entry], [%loaded, %then]
  %at = getelementptr i32, ptr %p, i64 %id
  store i32 %v, ptr %at
  ret void
}

; CHECK-LABEL: @divergent_loop.wide(
; CHECK:       loop:
; CHECK-DAG:   phi <4 x i1>
; CHECK-DAG:   phi i32
; CHECK:       again:
; CHECK:       br i1 {{.*}}, label %loop, label %exit
; CHECK:       exit:
; CHECK:       store <4 x i32>
define void @divergent_loop(i32 "claro-varying" %n, ptr %p, i64 "claro-consecutive" %id) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %count = phi i32 [%next, %loop]
  %at = getelementptr i32, ptr %p, i64 %id
  store i32 %count, ptr %at
  ret void
}

attributes #0 = { "claro-width"="4" }

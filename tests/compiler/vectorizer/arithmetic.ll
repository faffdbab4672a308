; RUN: claro-opt -passes='claro-widen-masked,function(adce)' %s | FileCheck %s

; An idle lane's divisor may be zero, and a floating-point division cannot trap.
; CHECK-LABEL: @division.masked(
; CHECK:       fdiv <4 x double>
; CHECK:       udiv <4 x i32> {{.*}}, splat (i32 7)
define void @division(i32 "claro-varying" %a, i32 "claro-varying" %b, ptr %out) #0 {
  %q = sdiv i32 %a, %b
  %r = udiv i32 %q, 7
  store i32 %r, ptr %out
  ret void
}

; CHECK-LABEL: @counter.masked(
; CHECK:       [[SUM:%.*]] = call i32 @llvm.vector.reduce.add
; CHECK-NEXT:  atomicrmw add ptr %counter, i32 [[SUM]]
; CHECK-NOT:   atomicrmw
define void @counter(ptr %counter, ptr %out) #0 {
  %ticket = atomicrmw add ptr %counter, i32 1 monotonic
  store i32 %ticket, ptr %out
  ret void
}

; CHECK-LABEL: @real_sum.masked(
; CHECK:       attempt:
; CHECK-COUNT-4: fadd float
; CHECK:       cmpxchg ptr %sum
; CHECK-NOT:   {{atomicrmw|cmpxchg}}
define void @real_sum(ptr %sum, float "claro-varying" %x) #0 {
  %old = atomicrmw fadd ptr %sum, float %x monotonic
  ret void
}

; CHECK-LABEL: @slow_path.masked(
; CHECK:       lane:
; CHECK:       @llvm.cttz
; CHECK:       call float @slow(float
; CHECK:       @llvm.sqrt.v4f32
declare float @slow(float) memory(none)
define void @slow_path(float "claro-varying" %x, ptr %out) #0 {
  %y = call float @slow(float %x)
  %z = call float @llvm.sqrt.f32(float %y)
  store float %z, ptr %out
  ret void
}

attributes #0 = { "claro-width"="4" }

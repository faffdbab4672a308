; RUN: claro-opt -passes=claro-safe-division -S %s | FileCheck %s
; A second run must find nothing left to do.
; RUN: claro-opt -passes=claro-safe-division,claro-safe-division -S %s | FileCheck %s

; CHECK-LABEL: @unknown_divisor(
; CHECK-NEXT: [[B:%.*]] = freeze <8 x i32> %b
; CHECK-NEXT: [[ZERO:%.*]] = icmp eq <8 x i32> [[B]], zeroinitializer
; CHECK-NEXT: [[SAFE:%.*]] = select <8 x i1> [[ZERO]], <8 x i32> splat (i32 1), <8 x i32> [[B]]
; CHECK-NEXT: udiv <8 x i32> %a, [[SAFE]]
define <8 x i32> @unknown_divisor(<8 x i32> %a, <8 x i32> %b) {
  %q = udiv <8 x i32> %a, %b
  ret <8 x i32> %q
}

; CHECK-LABEL: @signed_quotient(
; CHECK-NEXT: [[B:%.*]] = freeze i64 %b
; CHECK-NEXT: [[NEXT:%.*]] = add i64 [[B]], 1
; CHECK-NEXT: [[UNSAFE:%.*]] = icmp ult i64 [[NEXT]], 2
; CHECK-NEXT: [[SAFE:%.*]] = select i1 [[UNSAFE]], i64 1, i64 [[B]]
; CHECK-NEXT: [[MINUS_ONE:%.*]] = icmp eq i64 [[B]], -1
; CHECK-NEXT: [[NEGATED:%.*]] = sub i64 0, %a
; CHECK-NEXT: [[A:%.*]] = select i1 [[MINUS_ONE]], i64 [[NEGATED]], i64 %a
; CHECK-NEXT: sdiv i64 [[A]], [[SAFE]]
define i64 @signed_quotient(i64 %a, i64 %b) {
  %q = sdiv i64 %a, %b
  ret i64 %q
}

; CHECK-LABEL: @constant_lanes(
; CHECK-NEXT: srem <3 x i32> %a, <i32 1, i32 1, i32 7>
define <3 x i32> @constant_lanes(<3 x i32> %a) {
  %r = srem <3 x i32> %a, <i32 0, i32 -1, i32 7>
  ret <3 x i32> %r
}

; CHECK-LABEL: @already_safe(
; CHECK-NEXT: %q = sdiv i32 %a, -3
; CHECK-NEXT: %r = urem i32 %q, -1
; CHECK-NEXT: %small = and i32 %b, 255
; CHECK-NEXT: %odd = or i32 %small, 1
; CHECK-NEXT: %s = sdiv i32 %r, %odd
define i32 @already_safe(i32 %a, i32 noundef %b) {
  %q = sdiv i32 %a, -3
  %r = urem i32 %q, -1
  %small = and i32 %b, 255
  %odd = or i32 %small, 1
  %s = sdiv i32 %r, %odd
  ret i32 %s
}

; CHECK-LABEL: @nonzero_but_maybe_minus_one(
; CHECK:      [[SAFE:%.*]] = select i1 {{.*}}, i32 1, i32 %odd
; CHECK-NEXT: srem i32 %a, [[SAFE]]
define i32 @nonzero_but_maybe_minus_one(i32 %a, i32 noundef %b) {
  %odd = or i32 %b, 1
  %r = srem i32 %a, %odd
  ret i32 %r
}

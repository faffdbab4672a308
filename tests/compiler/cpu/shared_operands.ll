; RUN: claro-opt -passes='claro-shared-operands,claro-carry-halves,adce,verify' %s | FileCheck %s

; CHECK-LABEL: @negated(
; CHECK:       fneg float %u
; CHECK-NOT:   fneg
; CHECK:       fmul <8 x float> %x,
define <8 x float> @negated(<8 x float> %x, float %u) {
  %one = insertelement <8 x float> poison, float %u, i64 0
  %all = shufflevector <8 x float> %one, <8 x float> poison, <8 x i32> zeroinitializer
  %minus = fneg <8 x float> %x
  %product = fmul <8 x float> %minus, %all
  ret <8 x float> %product
}

; The product with 0 stays, since %u may be negative or infinite.
; CHECK-LABEL: @switched(
; CHECK:       fmul float 0.000000e+00, %u
; CHECK-NOT:   fmul <8 x float>
; CHECK:       select <8 x i1> %on
define <8 x float> @switched(<8 x i1> %on, float %u) {
  %one = insertelement <8 x float> poison, float %u, i64 0
  %all = shufflevector <8 x float> %one, <8 x float> poison, <8 x i32> zeroinitializer
  %factor = uitofp <8 x i1> %on to <8 x float>
  %product = fmul <8 x float> %factor, %all
  ret <8 x float> %product
}

; CHECK-LABEL: @flushing(
; CHECK:       fmul <8 x float> %factor
define <8 x float> @flushing(<8 x i1> %on, float %u) "denormal-fp-math-f32"="preserve-sign" {
  %one = insertelement <8 x float> poison, float %u, i64 0
  %all = shufflevector <8 x float> %one, <8 x float> poison, <8 x i32> zeroinitializer
  %factor = uitofp <8 x i1> %on to <8 x float>
  %product = fmul <8 x float> %factor, %all
  ret <8 x float> %product
}

; CHECK-LABEL: @signed(
; CHECK:       select i1 %keeps, i32 0, i32 -2147483648
; CHECK:       or <8 x i32>
define <8 x float> @signed(<8 x float> %x, i1 %keeps) {
  %size = call <8 x float> @llvm.fabs.v8f32(<8 x float> %x)
  %minus = fneg <8 x float> %size
  %chosen = select i1 %keeps, <8 x float> %x, <8 x float> %minus
  ret <8 x float> %chosen
}

; CHECK-LABEL: @halves(
; CHECK-NOT:   phi <16 x half>
; CHECK:       phi <16 x float>
; CHECK:       fptrunc
; CHECK-NEXT:  fpext
define <16 x half> @halves(<16 x half> %first, i1 %again) {
start:
  br label %loop
loop:
  %x = phi <16 x half> [ %first, %start ], [ %next, %loop ]
  %wide = fpext <16 x half> %x to <16 x float>
  %sum = call <16 x float> @llvm.fma.v16f32(<16 x float> %wide, <16 x float> %wide, <16 x float> %wide)
  %next = fptrunc <16 x float> %sum to <16 x half>
  br i1 %again, label %loop, label %done
done:
  ret <16 x half> %next
}

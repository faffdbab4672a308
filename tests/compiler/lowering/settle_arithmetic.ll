; RUN: claro-opt -passes=claro-settle-arithmetic %s | FileCheck %s

; CHECK-LABEL: @contracted(
; CHECK-NEXT:  call float @llvm.fma.f32(float %a, float %b, float %c)
; CHECK-COUNT-3: fpext half %h to float
; CHECK-NEXT:  call float @llvm.fma.f32(
; CHECK-NEXT:  fptrunc float
define void @contracted(float %a, float %b, float %c, half %h) {
  %single = call float @llvm.fmuladd.f32(float %a, float %b, float %c)
  %small = call half @llvm.fmuladd.f16(half %h, half %h, half %h)
  ret void
}

; CHECK-LABEL: @strict(
; CHECK-NEXT:  fmul float
; CHECK-NEXT:  fsub float
; CHECK-NEXT:  fdiv float %difference, %a
define float @strict(float %a, float %b, float %c) {
  %product = fmul float %a, %b
  %difference = fsub float %c, %product
  %quotient = fdiv float %difference, %a
  ret float %quotient
}

; CHECK-LABEL: @relaxed(
; CHECK-NEXT:  [[MINUS:%.*]] = fneg float %a
; CHECK-NEXT:  [[SUM:%.*]] = call float @llvm.fma.f32(float [[MINUS]], float %b, float %c)
; CHECK-NEXT:  [[RECIPROCAL:%.*]] = fdiv float 1.000000e+00, %a
; CHECK-NEXT:  fmul float [[SUM]], [[RECIPROCAL]]
define float @relaxed(float %a, float %b, float %c) {
  %product = fmul fast float %a, %b
  %difference = fsub fast float %c, %product
  %quotient = fdiv fast float %difference, %a
  ret float %quotient
}

; RUN: claro-opt -passes=claro-define-poison -S %s | FileCheck %s

; CHECK-LABEL: @folded_by_clang(
; CHECK-NEXT: store <2 x i32> <i32 3, i32 0>, ptr %out
; CHECK-NEXT: getelementptr i32, ptr %out, i64 0
; CHECK-NEXT: br i1 false
define void @folded_by_clang(ptr %out) {
  store <2 x i32> <i32 3, i32 poison>, ptr %out
  %element = getelementptr i32, ptr %out, i64 poison
  br i1 poison, label %done, label %done
done:
  ret void
}

; CHECK-LABEL: @splat(
; CHECK-NEXT: insertelement <4 x i32> poison, i32 %x, i32 0
; CHECK-NEXT: shufflevector <4 x i32> %first, <4 x i32> poison, <4 x i32> zeroinitializer
define <4 x i32> @splat(i32 %x) {
  %first = insertelement <4 x i32> poison, i32 %x, i32 0
  %all = shufflevector <4 x i32> %first, <4 x i32> poison, <4 x i32> zeroinitializer
  ret <4 x i32> %all
}

; RUN: claro-opt -passes=claro-expand-copies %s | FileCheck %s

; CHECK-LABEL:   @small(
; CHECK-COUNT-3: load i32
; CHECK-COUNT-3: store i32
; CHECK-NOT:     call
define void @small(ptr %to, ptr %from) {
  call void @llvm.memmove.p0.p0.i64(ptr align 4 %to, ptr align 4 %from, i64 12, i1 false)
  ret void
}

; CHECK-LABEL: @large(
; CHECK:       store i16 257
; CHECK:       icmp ult i64 {{.*}}, 1000
define void @large(ptr %to) {
  call void @llvm.memset.p0.i64(ptr align 2 %to, i8 1, i64 1000, i1 false)
  ret void
}

; CHECK-LABEL: @unknown_size(
; CHECK-NEXT:  call void @llvm.memcpy
define void @unknown_size(ptr %to, ptr %from, i64 %n) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %n, i1 false)
  ret void
}

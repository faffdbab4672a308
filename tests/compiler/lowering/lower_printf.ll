; RUN: claro-opt -passes=claro-lower-printf -S %s | FileCheck %s --implicit-check-not=@printf

@numbers = constant [11 x i8] c"%d %v2hlf\0A\00"
@strings = constant [8 x i8] c"%.3s %p\00"

declare i32 @printf(ptr, ...)

; The size, then 8 + 16 bytes of format, 8 + 8 of int and 8 + 16 of float2. The spare argument is left out.
; CHECK-LABEL: @known_format(
; CHECK-NEXT: [[I:%.*]] = zext i32 %i to i64
; CHECK-NEXT: [[V:%.*]] = fpext <2 x float> %v to <2 x double>
; CHECK-NEXT: call ptr addrspace(1) @__claro_printf_buffer()
; CHECK:      [[CAPACITY:%.*]] = load i64
; CHECK:      [[START:%.*]] = atomicrmw add ptr addrspace(1) {{.*}}, i64 72 monotonic
; CHECK:      [[END:%.*]] = add i64 [[START]], 72
; CHECK-NEXT: [[FITS:%.*]] = icmp ule i64 [[END]], [[CAPACITY]]
; CHECK:      [[SIZE:%.*]] = select i1 [[FITS]], i64 72, i64 0
; CHECK-NEXT: store i64 [[SIZE]]
; CHECK:      br i1 [[FITS]]
; CHECK:      store i64 [[#0xa00080000]],
; CHECK:      call void @llvm.memcpy{{.*}} @numbers, i64 10,
; CHECK:      store i64 [[#0x100200001]],
; CHECK:      store i64 [[I]]
; CHECK:      store i64 [[#0x200200002]],
; CHECK:      store <2 x double> [[V]]
; CHECK-NOT:  store
; CHECK:      [[FULL:%.*]] = xor i1 [[FITS]], true
; CHECK-NEXT: [[RESULT:%.*]] = sext i1 [[FULL]] to i32
; CHECK-NEXT: ret i32 [[RESULT]]
define i32 @known_format(i32 %i, <2 x float> %v) {
  %result = call i32 (ptr, ...) @printf(ptr @numbers, i32 %i, <2 x float> %v, i32 5)
  ret i32 %result
}

; Only %s reads through its pointer, and no further than its precision.
; CHECK-LABEL: @chosen_string(
; CHECK-NEXT: [[LENGTH:%.*]] = call i64 @claro.text_length.p2(ptr addrspace(2) %text, i64 3)
; CHECK:      ptrtoint ptr addrspace(2) %pointer to i64
; CHECK:      call void @llvm.memcpy{{.*}} %text, i64 [[LENGTH]],
define void @chosen_string(ptr addrspace(2) %text, ptr addrspace(2) %pointer) {
  call i32 (ptr, ...) @printf(ptr @strings, ptr addrspace(2) %text, ptr addrspace(2) %pointer)
  ret void
}

; CHECK-LABEL: @chosen_format(
; CHECK: call i64 @claro.text_length.p0(ptr %format,
; CHECK: call i64 @claro.text_length.p2(ptr addrspace(2) %text,
; CHECK: ptrtoint ptr addrspace(1) %pointer to i64
define void @chosen_format(ptr %format, ptr addrspace(2) %text, ptr addrspace(1) %pointer) {
  call i32 (ptr, ...) @printf(ptr %format, ptr addrspace(2) %text, ptr addrspace(1) %pointer)
  ret void
}

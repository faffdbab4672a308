; RUN: claro-opt -passes=claro-lower-blocks,verify -S %s | FileCheck %s --implicit-check-not='(ptr @'
; RUN: claro-opt -passes=claro-lower-blocks,claro-lower-blocks,verify -S %s | FileCheck %s

target triple = "spir64"

; CHECK: @literal = {{.*}} { i32 16, i32 8, ptr addrspace(4) null }
@literal = internal addrspace(1) constant { i32, i32, ptr addrspace(4) } { i32 16, i32 8, ptr addrspace(4) addrspacecast (ptr @__k_block_invoke_2 to ptr addrspace(4)) }, align 8

declare spir_func i32 @__enqueue_kernel_basic(ptr, i32, ptr, ptr addrspace(4), ptr addrspace(4))
declare spir_func i32 @__get_kernel_work_group_size_impl(ptr addrspace(4), ptr addrspace(4))

; CHECK-LABEL: define spir_kernel void @k(
; CHECK:       store ptr addrspace(4) null, ptr %invoke
; CHECK:       call spir_func void @__k_block_invoke(ptr addrspace(4) %generic)
; CHECK:       @__enqueue_kernel_basic(ptr %queue, i32 0, ptr %range, ptr addrspace(4) null, ptr addrspace(4) %generic)
; CHECK:       @__get_kernel_work_group_size_impl(ptr addrspace(4) inttoptr (i64 1 to ptr addrspace(4)),
define spir_kernel void @k(ptr %queue, ptr %range) {
  %block = alloca <{ i32, i32, ptr addrspace(4), i32 }>, align 16
  %invoke = getelementptr i8, ptr %block, i64 8
  store ptr addrspace(4) addrspacecast (ptr @__k_block_invoke to ptr addrspace(4)), ptr %invoke
  %generic = addrspacecast ptr %block to ptr addrspace(4)
  call spir_func void @__k_block_invoke(ptr addrspace(4) %generic)
  call spir_func i32 @__enqueue_kernel_basic(ptr %queue, i32 0, ptr %range, ptr addrspace(4) addrspacecast (ptr @__k_block_invoke_kernel to ptr addrspace(4)), ptr addrspace(4) %generic)
  call spir_func i32 @__get_kernel_work_group_size_impl(ptr addrspace(4) addrspacecast (ptr @__k_block_invoke_2_kernel to ptr addrspace(4)), ptr addrspace(4) addrspacecast (ptr addrspace(1) @literal to ptr addrspace(4)))
  ret void
}

define internal spir_func void @__k_block_invoke(ptr addrspace(4) %literal) {
  ret void
}

define internal spir_func void @__k_block_invoke_2(ptr addrspace(4) %literal, ptr addrspace(3) %tile) {
  ret void
}

; CHECK-LABEL: define {{.*}} @__k_block_invoke_kernel(ptr byval([3 x i64]) align 16 %0)
; CHECK-NEXT:  [[LITERAL:%.*]] = addrspacecast ptr %0 to ptr addrspace(4)
; CHECK-NEXT:  call spir_func void @__k_block_invoke(ptr addrspace(4) [[LITERAL]])
define internal spir_kernel void @__k_block_invoke_kernel(ptr addrspace(4) %literal) {
  call spir_func void @__k_block_invoke(ptr addrspace(4) %literal)
  ret void
}

; CHECK-LABEL: define {{.*}} @__k_block_invoke_2_kernel(ptr byval([2 x i64]) align 8 %0, ptr addrspace(3) %1)
define internal spir_kernel void @__k_block_invoke_2_kernel(ptr addrspace(4) %literal, ptr addrspace(3) %tile) {
  call spir_func void @__k_block_invoke_2(ptr addrspace(4) %literal, ptr addrspace(3) %tile)
  ret void
}

; CHECK: "claro-block"

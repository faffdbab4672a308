; RUN: claro-opt -passes=claro-erase-spir -S %s \
; RUN:   | FileCheck %s --implicit-check-not=spirv. --implicit-check-not=spir_func --implicit-check-not=spir_kernel
target triple = "spir64"

; CHECK: declare ptr addrspace(1) @start(ptr addrspace(3), ptr addrspace(1))
declare spir_func target("spirv.Event") @start(ptr addrspace(3), target("spirv.Event"))

; CHECK-LABEL: define void @kernel(ptr addrspace(3) %tile)
; CHECK-NEXT: %events = alloca [2 x ptr addrspace(1)]
; CHECK-NEXT: %event = call ptr addrspace(1) @forward(ptr addrspace(3) %tile, ptr addrspace(1) null)
; CHECK-NEXT: %second = getelementptr [2 x ptr addrspace(1)], ptr %events, i64 0, i64 1
; CHECK-NEXT: store ptr addrspace(1) %event, ptr %second
define spir_kernel void @kernel(ptr addrspace(3) %tile) {
  %events = alloca [2 x target("spirv.Event")]
  %event = call spir_func target("spirv.Event") @forward(ptr addrspace(3) %tile, target("spirv.Event") zeroinitializer)
  %second = getelementptr [2 x target("spirv.Event")], ptr %events, i64 0, i64 1
  store target("spirv.Event") %event, ptr %second
  ret void
}

; CHECK-LABEL: define internal ptr addrspace(1) @forward(ptr addrspace(3) %tile, ptr addrspace(1) %after)
; CHECK-NEXT: %event = call ptr addrspace(1) @start(ptr addrspace(3) %tile, ptr addrspace(1) %after)
; CHECK-NEXT: ret ptr addrspace(1) %event
define internal spir_func target("spirv.Event") @forward(ptr addrspace(3) %tile, target("spirv.Event") %after) {
  %event = call spir_func target("spirv.Event") @start(ptr addrspace(3) %tile, target("spirv.Event") %after)
  ret target("spirv.Event") %event
}

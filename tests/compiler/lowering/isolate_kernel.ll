; RUN: claro-opt -passes='claro-isolate-kernel<wanted>' -S %s \
; RUN:   | FileCheck %s --implicit-check-not=unwanted --implicit-check-not=noinline --implicit-check-not=optnone
; RUN: not claro-opt -passes='claro-isolate-kernel<helper>' -S %s 2>&1 | FileCheck %s --check-prefix=MISSING
; MISSING: error: the program has no kernel named 'helper'
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64"

; CHECK: @digits = internal addrspace(2) constant
; CHECK: @table = internal addrspace(2) constant
@digits = addrspace(2) constant [2 x i64] [i64 1, i64 2]
@table = addrspace(2) constant ptr addrspace(2) getelementptr (i64, ptr addrspace(2) @digits, i64 1)
@unwanted_tile = internal addrspace(3) global i32 undef

declare spir_func i64 @_Z13get_global_idj(i32)
declare spir_func void @unwanted_declaration(ptr addrspace(3))

; CHECK: define internal i64 @helper(
define spir_func i64 @helper() noinline optnone {
  %entry = load ptr addrspace(2), ptr addrspace(2) @table
  %digit = load i64, ptr addrspace(2) %entry
  ret i64 %digit
}

; CHECK: define void @wanted(ptr addrspace(1) %out)
; CHECK: call i64 @helper()
; CHECK: [[SAFE:%.*]] = select
; CHECK: udiv i64 %id, [[SAFE]]
define spir_kernel void @wanted(ptr addrspace(1) %out) {
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %digit = call spir_func i64 @helper() noinline
  %quotient = udiv i64 %id, %digit
  store i64 %quotient, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @unwanted_kernel() {
  call spir_func void @unwanted_declaration(ptr addrspace(3) @unwanted_tile)
  ret void
}

; CHECK: define internal {{.*}}i64 @_Z13get_global_idj(

; RUN: claro-opt -passes='function(claro-gpu-read-only,claro-gpu-null-pointers,claro-gpu-atomics),verify' -S %s | FileCheck %s

; CHECK-LABEL: @only_unwritten_arguments(
; CHECK-NEXT: %a = load i32, ptr addrspace(1) %in, align 4, !invariant.load
; CHECK-NEXT: %b = load i32, ptr addrspace(1) %out, align 4{{$}}
; CHECK-NEXT: %c = load volatile i32, ptr addrspace(1) %in, align 4{{$}}
define void @only_unwritten_arguments(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %a = load i32, ptr addrspace(1) %in
  %b = load i32, ptr addrspace(1) %out
  %c = load volatile i32, ptr addrspace(1) %in
  store i32 %a, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @untraceable_write(
; CHECK-NOT: invariant
define void @untraceable_write(ptr addrspace(1) %in) {
  %anywhere = load ptr addrspace(1), ptr addrspace(1) %in
  store i32 0, ptr addrspace(1) %anywhere
  ret void
}

; CHECK-LABEL: @null_stays_null(
; CHECK: [[NULL:%.*]] = icmp eq ptr addrspace(3) %shared, null
; CHECK: select i1 [[NULL]], ptr null,
define ptr @null_stays_null(ptr addrspace(3) %shared) {
  %generic = addrspacecast ptr addrspace(3) %shared to ptr
  ret ptr %generic
}

; CHECK-LABEL: @atomics(
; CHECK-NEXT: atomicrmw add ptr addrspace(3) %shared, i32 1 syncscope("block") monotonic
; CHECK-NEXT: fence syncscope("device") seq_cst
; CHECK-NEXT: atomicrmw add ptr addrspace(1) %global, i32 1 syncscope("device") monotonic
; CHECK-NEXT: fence syncscope("device") acquire
define void @atomics(ptr addrspace(3) %shared, ptr addrspace(1) %global) {
  %a = atomicrmw add ptr addrspace(3) %shared, i32 1 monotonic
  %b = atomicrmw add ptr addrspace(1) %global, i32 1 seq_cst
  ret void
}

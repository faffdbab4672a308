; RUN: claro-opt -passes=claro-gpu-spaces,verify -S %s | FileCheck %s

; CHECK: @table = internal addrspace(1) constant [1 x ptr addrspace(1)] [ptr addrspace(1) @text]
@text = internal addrspace(2) constant [2 x i8] c"a\00"
@table = internal addrspace(2) constant [1 x ptr addrspace(2)] [ptr addrspace(2) @text]

; CHECK-LABEL: @copy(ptr %to, ptr addrspace(3) %shared)
; CHECK:      [[TEXT:%.*]] = load ptr addrspace(1), ptr addrspace(1) @table, align 8, !invariant.load
; CHECK-NEXT: call void @llvm.memcpy.p0.p1.i64(ptr %own, ptr addrspace(1) [[TEXT]]
; CHECK-NEXT: store ptr %own, ptr %to
; CHECK-NEXT: icmp eq ptr addrspace(3) %shared, null
define i1 @copy(ptr addrspace(4) %to, ptr addrspace(3) %shared) {
  %own = alloca i64
  %generic = addrspacecast ptr %own to ptr addrspace(4)
  %text = load ptr addrspace(2), ptr addrspace(2) @table
  call void @llvm.memcpy.p4.p2.i64(ptr addrspace(4) %generic, ptr addrspace(2) %text, i64 2, i1 false)
  store ptr addrspace(4) %generic, ptr addrspace(4) %to
  %null = icmp eq ptr addrspace(3) %shared, addrspacecast (ptr addrspace(4) null to ptr addrspace(3))
  ret i1 %null
}

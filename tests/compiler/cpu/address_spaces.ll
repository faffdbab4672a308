; RUN: claro-opt -passes=claro-answer-spaces %s | FileCheck %s

declare i1 @__claro_is_local(ptr addrspace(4))

; CHECK-LABEL: @queries(
; CHECK:       [[INSIDE:%[0-9]+]] = icmp ule i64 {{%[0-9]+}}, %bytes
; CHECK:       xor i1 false, [[INSIDE]]
define i1 @queries(ptr addrspace(1) %buffer, ptr addrspace(4) %any, ptr addrspace(3) "claro-role"="local_memory.0" %local,
                   i64 "claro-role"="local_bytes.0" %bytes) {
  %generic = addrspacecast ptr addrspace(1) %buffer to ptr addrspace(4)
  %known = call i1 @__claro_is_local(ptr addrspace(4) %generic)
  %unknown = call i1 @__claro_is_local(ptr addrspace(4) %any)
  %either = xor i1 %known, %unknown
  ret i1 %either
}

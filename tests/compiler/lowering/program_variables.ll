; RUN: claro-opt -passes=claro-lower-variables %s | FileCheck %s

; A constant stays with the code unless a variable points to it.
; CHECK-NOT: {{@count|@name|@text}}
; CHECK:     @table = addrspace(2) constant
; CHECK-NOT: {{@count|@name|@text}}
@count = addrspace(1) global i32 1
@name = addrspace(1) global ptr addrspace(2) @text
@text = addrspace(2) constant [3 x i8] c"ab\00"
@table = addrspace(2) constant [2 x i8] c"xy"

; CHECK-LABEL: @use(
; CHECK-DAG:   call ptr addrspace(1) @__claro_program_variables()
; CHECK-DAG:   getelementptr i8, ptr addrspace(1) {{%[0-9]+}}, i64 16
; CHECK-DAG:   addrspacecast ptr addrspace(1) {{%[0-9]+}} to ptr addrspace(2)
; CHECK:       load i8, ptr addrspace(2) @table
define void @use() {
  store i32 2, ptr addrspace(1) @count
  %a = load i8, ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @text, i64 1)
  %b = load i8, ptr addrspace(2) @table
  ret void
}

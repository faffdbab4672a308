// RUN: claro-compiler %s --target sm_90 --kernel cleared | FileCheck %s --check-prefix=CLEARED --implicit-check-not=st.local.b8
// RUN: claro-compiler %s --target sm_90 --kernel copied | FileCheck %s --check-prefix=COPIED
// RUN: claro-compiler %s --target sm_90 --kernel unaligned | FileCheck %s --check-prefix=UNALIGNED

// CLEARED: .local .align 16
// CLEARED: st.local.{{v4.b32|v2.b64}}
kernel void cleared(global int* v) {
  int counts[256] = {0};
  for (int i = 0; i < v[0]; ++i) ++counts[v[i] & 255];
  v[0] = counts[v[1]];
}

typedef struct {
  float4 rows[40];
} Matrix;

// COPIED-COUNT-4: ld.global.{{v4.b32|v2.b64}}
// COPIED-COUNT-4: st.global.{{v4.b32|v2.b64}}
kernel void copied(global Matrix* to, global const Matrix* from) { *to = *from; }

typedef struct {
  char letters[201];
} Name;

// UNALIGNED-NOT: {{ld|st}}.global.{{v|b16|b32|b64}}
// UNALIGNED: st.global.b8
// UNALIGNED-NOT: {{ld|st}}.global.{{v|b16|b32|b64}}
kernel void unaligned(global Name* to, global const Name* from) { *to = *from; }

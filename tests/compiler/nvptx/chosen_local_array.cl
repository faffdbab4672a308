// RUN: claro-compiler %s --target sm_90 | FileCheck %s --implicit-check-not=.global{{.*}}local_memory

// CHECK: .entry k(
// CHECK: st.shared
kernel void k(global int* p) {
  local int a[4], b[4], c[4], d[4], e[4];
  local int* chosen = e;
  switch (p[0]) {
    case 0: chosen = a; break;
    case 1: chosen = b; break;
    case 2: chosen = c; break;
    case 3: chosen = d; break;
    case 4: chosen = a + 2; break;
  }
  chosen[p[1]] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  p[2] = a[0] + b[1] + c[2] + d[3] + e[0];
}

// Work that is done once where the source asks for it several times.
// RUN: claro-compiler %s --kernel polar --width 8 --llvm -claro-print-entry 2>&1 | FileCheck %s --check-prefix POLAR
// RUN: claro-compiler %s --kernel polar --target sm_90 | FileCheck %s --check-prefix GPU
// RUN: claro-compiler %s --kernel leader --llvm -claro-print-entry 2>&1 | FileCheck %s --check-prefix LEADER
// RUN: claro-compiler %s --kernel sweep --llvm -claro-print-entry 2>&1 | FileCheck %s --check-prefix SWEEP
// RUN: claro-compiler %s --kernel total | FileCheck %s --check-prefix TOTAL

// POLAR:     call {{.*}}huge_angle_rest
// POLAR-NOT: call {{.*}}huge_angle_rest
// GPU:       call.uni {{.*}}huge_angle_rest
// GPU-NOT:   call.uni {{.*}}huge_angle_rest
kernel void polar(global float2* out, global const float* angle) {
  int i = get_global_id(0);
  out[i] = (float2)(cos(angle[i]), sin(angle[i]));
}

// LEADER-NOT: fadd <
// LEADER:     fadd float
// LEADER-NOT: fadd <
kernel void leader(global float* out, global const float* in, int n) {
  local float part[256];
  int t = get_local_id(0);
  part[t] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (t != 0) return;
  for (int k = 1; k < n; ++k) part[t] += part[k];
  out[get_group_id(0)] = part[t];
}

// Backwards too, a row moves in pieces, though each step uses what the last one stored.
// SWEEP-COUNT-8: store <4 x float>
kernel void sweep(global float* x, global const float* a) {
  int row = get_global_id(0) * 1024;
  for (int j = 1020; j > 0; --j) x[row + j - 1] += a[row + j] / (2 + x[row + j]);
}

// TOTAL: kernel 'total': {{[0-9]+}} work-items per vector
kernel void total(volatile global uint* sum, global const float* in) {
  float value = exp(in[get_global_id(0)]);
  uint old, seen = *sum;
  do old = seen;
  while ((seen = atomic_cmpxchg(sum, old, as_uint(as_float(old) + value))) != old);
}

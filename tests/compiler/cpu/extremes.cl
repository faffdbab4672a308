// A maximum drops a NaN with one instruction where an operand is known to be a number.
// RUN: claro-compiler %s --width 8 --llvm -claro-print-entry 2>&1 | FileCheck %s --implicit-check-not="fcmp uno" \
// RUN:   --implicit-check-not="fcmp ord"

// CHECK: fcmp ogt <8 x float>
kernel void running(global float* p, int n) {
  size_t i = get_global_id(0);
  float most = -INFINITY;
  for (int j = 0; j < n; ++j) most = max(most, p[j * 1024 + i]);
  p[i] = max(p[i], 0.0f) + min((float)n, p[i]) + most;
}

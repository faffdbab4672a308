// How the code goes through memory.
// RUN: claro-compiler %s | FileCheck %s
// RUN: claro-compiler %s --kernel own_row --llvm -claro-print-entry 2>&1 | FileCheck %s --check-prefix ROW
// RUN: claro-compiler %s --kernel own_chunk --llvm -claro-print-entry 2>&1 | FileCheck %s --check-prefix CHUNK
// RUN: claro-compiler %s --kernel window --width 32 --llvm -claro-print-entry 2>&1 | FileCheck %s --check-prefix WINDOW
// RUN: claro-compiler %s --kernel strides --llvm -claro-print-entry 2>&1 | FileCheck %s --check-prefix STRIDES
// RUN: claro-compiler %s --kernel x_is_row --width 32 --axis 1 --llvm -claro-print-entry 2>&1 | FileCheck %s --check-prefix PLAIN
// RUN: claro-compiler %s --kernel by_group --width 32 --packed 4,1,1 --llvm -claro-print-entry 2>&1 | FileCheck %s --check-prefix PLAIN
// RUN: claro-compiler %s --kernel by_group --width 32 --overlap --llvm -claro-print-entry 2>&1 | FileCheck %s --check-prefix OVERLAP

// CHECK: kernel 'own_row': 8 work-items per vector, because each work-item walks a row of its own
// ROW-COUNT-8: load <4 x float>
kernel void own_row(global float* y, global const float* a, uint n) {
  uint i = get_global_id(0);
  y[i] = 0;
  for (uint j = 0; j < n; j++) y[i] += a[i * n + j];
}

// CHECK: kernel 'own_chunk': scalar
// CHUNK: fmul <8 x float>
kernel void own_chunk(global float* y, global const float* x, int n) {
  int first = get_global_id(0) * n;
  for (int j = first; j < first + n; j++) y[j] = x[j] * 3;
}

// WINDOW-NOT: masked
// WINDOW:     load <32 x float>
// WINDOW-NOT: masked
kernel void window(global float* y, global const float* x, int radius) {
  int i = get_global_id(0);
  float sum = 0;
  for (int j = i; j < i + radius; j++) sum += x[j];
  y[i] = sum;
}

// STRIDES: call void @llvm.prefetch
kernel void strides(global float* y, global const float* x, int n) {
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) y[i] = x[i];
}

// PLAIN:     load <32 x float>
// PLAIN:     store <32 x float> {{.*}}!nontemporal
// PLAIN:     sfence
kernel void x_is_row(global float* y, global const float* x, int n) {
  int at = get_global_id(0) * n + get_global_id(1);
  y[at] = x[at];
}

// OVERLAP:     store <32 x float>
// OVERLAP-NOT: nontemporal
kernel void by_group(global float* y, global const float* x) {
  int i = get_group_id(0) * get_local_size(0) + get_local_id(0);
  y[i] = x[i];
}

// No step needs what another has stored, so the row itself is the vector, in either direction.
// CHECK: kernel 'own_chunk_backwards': scalar
kernel void own_chunk_backwards(global float* x, global const float* a) {
  int row = get_global_id(0) * 1024;
  for (int j = 1023; j > 0; --j) x[row + j] = (x[row + j] + x[row + j - 1] * a[row + j - 1]) / (2 + a[row + j]);
}

// A vector that goes down a column uses a whole pair of cache lines at each step.
// CHECK: kernel 'columns': 32 work-items per vector
kernel void columns(global float* products, global const float* x, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  for (int j = i; j < n; ++j) {
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += x[k * n + i] * x[k * n + j];
    products[i * n + j] = products[j * n + i] = sum;
  }
}

// The iterations of a loop over neighbouring positions are the lanes, unless one needs what another does.
// RUN: claro-compiler %s --plan width=1 | FileCheck %s --implicit-check-not=iterations
// RUN: claro-compiler %s --kernel run | FileCheck %s --check-prefix PLANNED
// RUN: claro-compiler %s --kernel run --llvm -claro-print-entry 2>&1 | FileCheck %s --check-prefix CODE
// RUN: claro-compiler %s --kernel run --overlap | FileCheck %s --check-prefix OVERLAP
// RUN: claro-compiler %s --kernel any_length --llvm -claro-print-entry 2>&1 | FileCheck %s --check-prefix SHORT

// CHECK:       kernel 'run': 16 iterations of a loop per vector
// PLANNED:     kernel 'run': 16 iterations of a loop per vector
// CODE-DAG:    store <16 x float>
// CODE-DAG:    @llvm.masked.store.v16f32
// OVERLAP:     kernel 'run'
// OVERLAP-NOT: iterations
kernel void run(global float* out, global const float* in, int last) {
  int first = get_global_id(0) * 16;
  for (int at = first; at < min(first + 16, last); ++at) out[at] = in[min(at + 1, last)] - in[min(at + 5, last)];
}

// CHECK: kernel 'nested': {{[0-9]+}} iterations of a loop per vector
kernel void nested(global float* out, global const float* in, constant float* filter, int n, int taps) {
  for (int at = 0; at < n; ++at) {
    float sum = 0;
    for (int k = 0; k < taps; ++k) sum += in[at + k] * filter[k];
    out[at] += sum;
  }
}

// A run that proves short takes no vector.
// CHECK:     kernel 'any_length': {{[0-9]+}} iterations of a loop per vector
// SHORT-DAG: store <{{[0-9]+}} x float>
// SHORT-DAG: store float
kernel void any_length(global float* out, global const float* in, int n, int last) {
  int first = get_global_id(0) * n;
  for (int at = first; at < first + n; ++at) out[at] = in[min(at + 1, last)] - in[min(at + 5, last)];
}

kernel void reads_earlier(global float* data, global const float* in, int n, int last) {
  for (int at = 3; at < n; ++at) data[at] = data[at - 3] + in[min(at, last)];
}

kernel void writes_twice(global float* out, global const float* in, int n, int last) {
  for (int at = 0; at < n; ++at) {
    out[at] = in[min(at, last)];
    if (in[at] > 0) out[at + 1] = 0;
  }
}

kernel void carries(global float* out, global const float* in, int n, int last) {
  float sum = 0;
  for (int at = 0; at < n; ++at) out[at] = sum += in[min(at, last)];
}

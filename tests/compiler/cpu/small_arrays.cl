// A small private array that lanes index in different ways stays in registers, if that is quicker.
// RUN: claro-compiler %s | FileCheck %s --implicit-check-not=gathers --implicit-check-not=scatters
// RUN: claro-compiler %s --kernel insertion --width 8 --llvm -claro-print-entry 2>&1 | FileCheck %s --check-prefix CODE

// CHECK:    kernel 'insertion': {{[0-9]+}} work-items per vector
// CODE-NOT: store {{.*}}, ptr %
// CODE:     select <8 x i1>
// CODE-NOT: store {{.*}}, ptr %
kernel void insertion(global float* out, global const float* in, int n) {
  float least[4] = {INFINITY, INFINITY, INFINITY, INFINITY};
  for (int k = 0; k < n; ++k) {
    float value = in[k * n + get_global_id(0)];
    int j = 3;
    if (value >= least[j]) continue;
    for (; j > 0 && least[j - 1] > value; --j) least[j] = least[j - 1];
    least[j] = value;
  }
  out[get_global_id(0)] = least[3];
}

// CHECK: kernel 'long_table'{{.*}}: a load gathers
kernel void long_table(global int* out, global const int* in, int n) {
  int table[60], at = 0;
  for (int k = 0; k < 60; ++k) table[k] = in[k * n + get_global_id(0)];
  for (int k = 0; k < n; ++k) at = table[at];
  out[get_global_id(0)] = at;
}

// The loop would gain, but each store before it would become 256 comparisons to compile.
// CHECK-DAG: kernel 'many_choices'{{.*}}: a load gathers
// CHECK-DAG: kernel 'many_choices'{{.*}}: a store scatters
kernel void many_choices(global uint* out, global const uint* in, int n) {
  uchar state[256];
#pragma unroll
  for (int j = 0; j < 256; ++j) state[j] = in[j] + get_global_id(0);
#pragma unroll
  for (int j = 0; j < 12; ++j) state[in[j + get_global_id(0)] & 255] = j;
  for (int k = 0; k < n; ++k)
    for (int round = 0; round < n / 8; ++round)
#pragma unroll
      for (int j = 0; j < 255; ++j) state[j] += state[j + 1];
  out[get_global_id(0)] = state[in[get_global_id(0)] & 255];
}

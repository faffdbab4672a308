// RUN: claro-compiler %s | FileCheck %s

// CHECK:     kernel 'stream': {{16|32}} work-items per vector{{$}}
// CHECK-NOT: kernel 'stream'
kernel void stream(global float* a, global const float* b, uint n) {
  uint i = get_global_id(0);
  if (i > 0 && i < n) a[i] = b[i - 1];
}

// CHECK:     kernel 'difference': {{[0-9]+}} work-items per vector
// CHECK-NOT: kernel 'difference'
kernel void difference(global float* restrict a, global const float* restrict b) {
  int i = get_global_id(0);
  a[i] = b[i + 1] - b[i - 1];
}

// CHECK: kernel 'lookup', line [[#@LINE+3]]: a load gathers
kernel void lookup(global float* a, global const float* b, global const int* index) {
  size_t i = get_global_id(0);
  a[i] = exp(b[index[i]]);
}

// CHECK: kernel 'lock': scalar, because a loop waits on an atomic or volatile value
kernel void lock(global int* held, global int* total) {
  while (atomic_cmpxchg(held, 0, 1) != 0) {}
  *total += 1;
  atomic_xchg(held, 0);
}

// CHECK: kernel 'row_sums': scalar, because lanes would spend their time on gathers
kernel void row_sums(global float* sums, global const int* starts, global const float* values) {
  size_t row = get_global_id(0);
  float sum = 0;
  for (int i = starts[row]; i < starts[row + 1]; ++i) sum += values[i];
  sums[row] = sum;
}

// Code for vectors in which guards and quotients come out alike, and for rows that share their loads.
// RUN: claro-compiler %s | FileCheck %s --implicit-check-not=gathers
// RUN: claro-compiler %s --kernel product --llvm -claro-print-entry 2>&1 | FileCheck %s --check-prefix PRODUCT
// RUN: claro-compiler %s --kernel product --plan tiles=0 | FileCheck %s --check-prefix ALONE

// CHECK: kernel 'flat_index': {{[0-9]+}} work-items per vector
kernel void flat_index(global float* out, global const float* in, global const int* other, int n) {
  int i = get_global_id(0);
  out[i] = in[other[i / n] * n + i % n];
}

// CHECK: kernel 'product': 16 work-items per vector
// CHECK: kernel 'product': 4 rows of work-items share their loads
// PRODUCT:         load <16 x float>
// PRODUCT-NOT:     br
// PRODUCT-COUNT-4: call <16 x float> @llvm.fma
// ALONE-NOT: rows
kernel void product(global float* c, global const float* a, global const float* b, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= n || y >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[y * n + k] * b[k * n + x];
  c[y * n + x] = sum;
}

// Its rows take different paths.
// CHECK: kernel 'triangle': {{[0-9]+}} work-items per vector
// CHECK-NOT: rows
kernel void triangle(global float* c, global const float* a, global const float* b, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < y; ++k) sum += a[y * n + k] * b[k * n + x];
  c[y * n + x] = sum;
}

// No lane of a steady vector is at the end of a row.
// CHECK: kernel 'wrapped': {{[0-9]+}} work-items per vector
// CHECK-NOT: tested at run time
kernel void wrapped(global float* out, global const float* in, global const int* other, int n) {
  int i = get_global_id(0), x = (i + 1) % n, y = (i + 1) / n;
  out[i] = in[other[y] * n + (x == 0 ? n : x) - 1];
}

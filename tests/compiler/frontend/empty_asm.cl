// An empty `asm` leaves a CPU kernel vector code, even in a loop that could be waiting, and is nothing to a GPU.
// RUN: claro-compiler %s -- -w | FileCheck %s
// RUN: claro-compiler %s --target sm_90 -- -w | FileCheck %s --check-prefix=GPU

// CHECK: remark: kernel 'walk': {{[0-9]+}} work-items per vector
// GPU: .entry
// GPU-NOT: {{fence|membar|inline asm}}
kernel void walk(global float* out, global const float* in) {
  float x = in[get_global_id(0)];
  for (int j = 0; x < in[j]; ++j) {
    x = x * x + 1;
    asm volatile("" : "+f"(x) : : "memory");
  }
  out[get_global_id(0)] = x;
}

// What only a linker or a back end would trip over is an error of the build, with its place.
// RUN: not claro-compiler %s | FileCheck %s --strict-whitespace --implicit-check-not=error:

int missing(int x);
extern constant int absent;
int odd(int n);
int even(int n) { return n == 0 || odd(n - 1); }
int odd(int n) { return n != 0 && even(n - 1) && (barrier(CLK_LOCAL_MEM_FENCE), 1); }

int also_missing(int x);
int unused(int x) { return also_missing(unused(x)); }

kernel void faulty(global int* out) {
  out[0] = missing(1);
  out[1] = absent + even(out[2]);
  __asm__ volatile("nop");
}

//      CHECK:<source>:14:12: error: function 'missing' is called but not defined
// CHECK-NEXT:{{^}}   14 |   out[0] = missing(1);
// CHECK-NEXT:{{^}}      |            ^
//      CHECK:<source>:15:12: error: variable 'absent' is used but not defined
//      CHECK:<source>:8:35: error: OpenCL C does not allow recursion, and this call re-enters 'even'
//      CHECK:<source>:16:3: error: this device does not support inline assembly

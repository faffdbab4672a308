// What would need a library that no device has is an error at its line, on both devices.
// RUN: not claro-compiler %s | FileCheck %s --implicit-check-not=error:
// RUN: not claro-compiler %s --target sm_90 | FileCheck %s --implicit-check-not=error:

kernel void faulty(global long* out, global long long* wide, global __bf16* brain) {
  // CHECK-DAG: <source>:[[@LINE+1]]:{{.*}} error: this device does not support atomic operations on 16 bytes
  __sync_fetch_and_add(wide, 1);
  // CHECK-DAG: <source>:[[@LINE+1]]:{{.*}} error: this device does not support the type __bf16
  *brain = out[0];
  // CHECK-DAG: <source>:[[@LINE+1]]:{{.*}} error: this device does not support this built-in of the compiler
  out[1] = (long)__builtin_return_address(0);
  // CHECK-DAG: <source>:[[@LINE+1]]:{{.*}} error: function 'erf' is called but not defined
  out[2] = __builtin_erf(out[2]);
}

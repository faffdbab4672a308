// A plain `inline` function has no external definition in C99, yet OpenCL programs expect it to link.
// RUN: claro-compiler %s --print isolated | FileCheck %s
// RUN: claro-compiler %s --print isolated -- -cl-opt-disable | FileCheck %s

int undefined(int x);
inline int unused(int x) { return undefined(x); }
inline int plain(int x) { return x + 1; }
inline __attribute__((noinline)) int reluctant(int x) { return x + 2; }
inline __attribute__((always_inline)) int eager(int x) { return x + 3; }
extern inline int external(int x) { return x + 4; }

// CHECK-DAG: define {{.*}}void @sum(
// CHECK-DAG: define internal i32 @plain(
// CHECK-DAG: define internal i32 @reluctant(
// CHECK-DAG: define internal i32 @eager(
// CHECK-DAG: define internal i32 @external(
inline kernel void sum(global int* out) { *out = plain(reluctant(eager(external(*out)))); }

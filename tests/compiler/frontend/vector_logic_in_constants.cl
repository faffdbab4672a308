// RUN: not claro-compiler %s 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: not claro-compiler %s -- -cl-std=CLC++2021 2>&1 | FileCheck %s --check-prefixes=CHECK,CXX

#define BOTH ((int2)(1, 2) && (int2)(3, 0))

// CHECK: :[[@LINE+1]]:{{.*}} error: this constant cannot rest on && or || of vectors
enum { kAllBits = BOTH.x };
enum { kNoBits = BOTH.y, kIsSet = BOTH.x != 0, kPlain = -3 };

kernel void k(global int* p) {
  int plain[4], unsized[] = {1, 2};
  switch (*p) {
    // CHECK: :[[@LINE+1]]:{{.*}} error: this constant cannot rest
    case BOTH.x: *p = 0;
    case -7:
    case 'a': *p = 1;
  }
}

#ifdef __cplusplus
// CXX: :[[@LINE+1]]:{{.*}} error: this constant cannot rest
typedef int Sized[BOTH.x + 3];
template <int N> int number() { return N; }
// CXX: :[[@LINE+1]]:{{.*}} error: this constant cannot rest
int all_bits() { return number<BOTH.x>(); }
#endif

// RUN: claro-compiler %s --target sm_90 --kernel reads | FileCheck %s --check-prefix=READS --implicit-check-not=.local
// RUN: claro-compiler %s --target sm_90 --kernel writes | FileCheck %s --check-prefix=WRITES

typedef struct {
  int count;
  float weights[100];
} Filter;

// READS: ld.param.b32 {{%r[0-9]+}}, [%rd
kernel void reads(global float* v, Filter filter) { v[0] = filter.weights[(int)v[1]]; }

// WRITES: st.local
// WRITES: ld.local
kernel void writes(global float* v, Filter filter) {
  filter.weights[(int)v[2]] = 1;
  v[0] = filter.weights[(int)v[1]];
}

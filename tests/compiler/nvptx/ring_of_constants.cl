// RUN: claro-compiler %s --target sm_90 | FileCheck %s --implicit-check-not=states --implicit-check-not=other

typedef struct State {
  constant struct State* next;
  int value;
} State;

extern constant State other;
constant State states[] = {{&states[1], 1}, {&other, 2}};
constant State other = {states, 3};

// CHECK: .entry k(
// CHECK: ld.global.nc.b64
kernel void k(global int* p) {
  constant State* state = states;
  for (int i = 0; i < p[1]; ++i) state = state->next;
  p[0] = state->value;
}

#include "helpers.cl"

uint stir(uint state) {
  for (int round = 0; round < 20000; ++round) state = (state ^ state >> 7) * 2654435761u;  // long
  return state;
}

kernel void slow(global int* a) {
  uint state = a[16 * get_group_id(0) + get_local_id(0) * get_local_id(0) % 16];  // gathers
  state = stir(state);
  barrier(CLK_GLOBAL_MEM_FENCE);
  a[get_global_id(0)] = twice(state);  // <b>short</b>
}

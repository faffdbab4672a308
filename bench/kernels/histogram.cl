#define BINS 256

kernel void histogram(global uint* bins, global const uchar* data, uint n) {
  local uint group_bins[BINS];
  for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0)) group_bins[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&group_bins[data[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0)) atomic_add(&bins[bin], group_bins[bin]);
}

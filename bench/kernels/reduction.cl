// Each group sums twice its size; the host launches it again on the partial sums.
kernel void sum(global float* partial, global const float* in, local float* scratch, uint n) {
  uint lid = get_local_id(0), size = get_local_size(0), i = get_group_id(0) * 2 * size + lid;
  scratch[lid] = (i < n ? in[i] : 0.0f) + (i + size < n ? in[i + size] : 0.0f);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint stride = size / 2; stride > 0; stride >>= 1) {
    if (lid < stride) scratch[lid] += scratch[lid + stride];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lid == 0) partial[get_group_id(0)] = scratch[0];
}

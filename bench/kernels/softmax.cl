#define GROUP 128

float over_group(local float* shared, float value, bool largest) {
  int lid = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  shared[lid] = value;
  for (int stride = GROUP / 2; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < stride) shared[lid] = largest ? fmax(shared[lid], shared[lid + stride]) : shared[lid] + shared[lid + stride];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return shared[0];
}

// A group per row.
kernel void softmax(global float* out, global const float* in, int length) {
  local float shared[GROUP];
  int row = get_group_id(0) * length;
  float largest = -INFINITY, sum = 0.0f;
  for (int i = get_local_id(0); i < length; i += GROUP) largest = fmax(largest, in[row + i]);
  largest = over_group(shared, largest, true);
  for (int i = get_local_id(0); i < length; i += GROUP) sum += exp(in[row + i] - largest);
  sum = over_group(shared, sum, false);
  for (int i = get_local_id(0); i < length; i += GROUP) out[row + i] = length * exp(in[row + i] - largest) / sum;
}

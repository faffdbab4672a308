// The program whose build is timed: a loop, local memory, a barrier and two maths functions.
kernel void smooth(global float* out, global const float* in, int radius) {
  local float tile[64];
  int lid = get_local_id(0);
  tile[lid] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0.0f;
  for (int i = max(lid - radius, 0); i <= min(lid + radius, 63); i++) sum += exp(-tile[i]);
  out[get_global_id(0)] = sqrt(sum);
}

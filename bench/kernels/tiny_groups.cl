// Launched in groups of 2 by 2.
kernel void tone_map(global float* out, global const float* in, int n) {
  int x = get_group_id(0) * get_local_size(0) + get_local_id(0);
  int y = get_group_id(1) * get_local_size(1) + get_local_id(1);
  float light = in[y * n + x];
  out[y * n + x] = sqrt(light / (1.0f + light));
}

// Each body is a position and a mass.
kernel void accelerate(global float4* acceleration, global const float4* bodies, local float4* tile, int n,
                       float softening) {
  int lid = get_local_id(0), tile_size = get_local_size(0);
  float3 position = bodies[get_global_id(0)].xyz, sum = 0.0f;
  for (int start = 0; start < n; start += tile_size) {
    tile[lid] = bodies[start + lid];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < tile_size; j++) {
      float3 d = tile[j].xyz - position;
      float inverse = rsqrt(dot(d, d) + softening);
      sum += d * (tile[j].w * inverse * inverse * inverse);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  acceleration[get_global_id(0)] = (float4)(sum, 0.0f);
}

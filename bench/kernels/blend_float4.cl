kernel void blend(global float4* out, global const float4* front, global const float4* back, uint n) {
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) {
    float4 f = front[i];
    out[i] = (float4)(mix(back[i].xyz, f.xyz, f.w), 1.0f);
  }
}

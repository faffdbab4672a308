// Nothing but dependent multiply-adds: 16 in each round.
kernel void chain(global float* out, global const float* in, float factor, int rounds) {
  float x = in[get_global_id(0)];
  for (int round = 0; round < rounds; round++)
    for (int i = 0; i < 16; i++) x = fma(x, factor, 1.0f);
  out[get_global_id(0)] = x;
}

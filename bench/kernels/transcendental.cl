kernel void damped_waves(global float* out, global const float* in, int terms) {
  int i = get_global_id(0);
  float x = in[i], sum = 0.0f;
  for (int k = 1; k <= terms; k++) sum += exp(-0.1f * k * x) * sin(k * x) + log(x + k) / sqrt(x + k);
  out[i] = sum + pow(x, 1.5f);
}

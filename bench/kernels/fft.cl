float2 complex_product(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

// One radix-2 Stockham pass, which joins transforms of length `span` in pairs.
kernel void fft_pass(global float2* out, global const float2* in, int span) {
  int i = get_global_id(0), k = i & (span - 1);
  float angle = -M_PI_F * k / span;
  float2 even = in[i];
  float2 odd = complex_product(in[i + get_global_size(0)], (float2)(cos(angle), sin(angle)));
  out[2 * i - k] = even + odd;
  out[2 * i - k + span] = even - odd;
}

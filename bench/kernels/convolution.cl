kernel void convolve(global float* out, global const float* image, constant float* filter, int n, int radius) {
  int x = get_global_id(0), y = get_global_id(1);
  float sum = 0.0f;
  for (int dy = -radius; dy <= radius; dy++) {
    for (int dx = -radius; dx <= radius; dx++) {
      float pixel = image[clamp(y + dy, 0, n - 1) * n + clamp(x + dx, 0, n - 1)];
      sum += pixel * filter[(dy + radius) * (2 * radius + 1) + dx + radius];
    }
  }
  out[y * n + x] = sum;
}

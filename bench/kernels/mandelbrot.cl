kernel void mandelbrot(global int* iterations, int n, float step, int limit) {
  int x = get_global_id(0), y = get_global_id(1);
  float cr = -2.0f + x * step, ci = -1.25f + y * step, zr = 0.0f, zi = 0.0f;
  int count = 0;
  while (count < limit && zr * zr + zi * zi <= 4.0f) {
    float next = zr * zr - zi * zi + cr;
    zi = 2.0f * zr * zi + ci;
    zr = next;
    count++;
  }
  iterations[y * n + x] = count;
}

kernel void median(global uchar* out, global const uchar* image, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  uchar window[9];
  for (int i = 0; i < 9; i++) window[i] = image[clamp(y + i / 3 - 1, 0, n - 1) * n + clamp(x + i % 3 - 1, 0, n - 1)];
  for (int i = 1; i < 9; i++) {
    uchar value = window[i];
    int j = i;
    for (; j > 0 && window[j - 1] > value; j--) window[j] = window[j - 1];
    window[j] = value;
  }
  out[y * n + x] = window[4];
}

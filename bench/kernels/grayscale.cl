kernel void grayscale(global uchar* gray, global const uchar4* rgba, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  uchar4 pixel = rgba[y * width + x];
  gray[y * width + x] = (77 * pixel.x + 150 * pixel.y + 29 * pixel.z) >> 8;
}

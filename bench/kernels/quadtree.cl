// Draws a disc by recursive subdivision. A tile that the edge crosses is split in four; any other is filled at once.

bool is_inside(int2 point, int radius) { return point.x * point.x + point.y * point.y < radius * radius; }

void draw_tile(global uchar* image, int n, int radius, int2 parent, int side) {
  int2 corner = parent + (int2)(get_global_id(0), get_global_id(1)) * side;
  int2 low = corner - n / 2, high = low + side - 1;
  bool all_in = is_inside(max(-low, high), radius), all_out = !is_inside(clamp((int2)0, low, high), radius);
  size_t offset[] = {corner.x, corner.y}, pixels[] = {side, side}, quarters[] = {2, 2};
  size_t group[] = {min(side, 64), min(side, 4)};
  queue_t queue = get_default_queue();
  if (all_in || all_out) {
    enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_2D(offset, pixels, group), ^{
      image[get_global_id(1) * n + get_global_id(0)] = all_in;
    });
  } else if (side <= 4) {
    enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_2D(offset, pixels, group), ^{
      int2 pixel = (int2)(get_global_id(0), get_global_id(1));
      image[pixel.y * n + pixel.x] = is_inside(pixel - n / 2, radius);
    });
  } else {
    enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_2D(quarters), ^{
      draw_tile(image, n, radius, corner, side / 2);
    });
  }
}

kernel void draw_disc(global uchar* image, int n, int radius) { draw_tile(image, n, radius, 0, n); }

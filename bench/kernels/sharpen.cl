constant sampler_t kNearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void sharpen(write_only image2d_t out, read_only image2d_t in, constant float* filter) {
  int2 pixel = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++) sum += filter[3 * dy + dx + 4] * read_imagef(in, kNearest, pixel + (int2)(dx, dy));
  write_imagef(out, pixel, sum);
}

constant sampler_t kBilinear = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void resample(write_only image2d_t out, read_only image2d_t in) {
  int2 pixel = (int2)(get_global_id(0), get_global_id(1));
  float2 place = (convert_float2(pixel) + 0.5f) / convert_float2(get_image_dim(out));
  write_imagef(out, pixel, read_imagef(in, kBilinear, place));
}

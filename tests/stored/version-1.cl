// The source of version-1.clbin. It uses what a later compiler must still understand in stored bitcode.

typedef struct {
  int add;
  float scale;
} Settings;

global int launches = 40;

kernel void sums(global float* out, local float* tile, Settings settings) {
  size_t item = get_local_id(0);
  tile[item] = sqrt((float)(item * item)) * settings.scale;
  barrier(CLK_LOCAL_MEM_FENCE);
  float total = work_group_reduce_add(tile[get_local_size(0) - 1 - item]);
  if (item == 0) out[get_group_id(0)] = total + settings.add;
}

kernel void parent(global int* out) {
  int seen = atomic_inc(&launches);
  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(2), ^(local void* room) {
    out[get_global_id(0)] = seen + get_global_id(0);
  }, 16U);
}

kernel void pixel(global uint* out, read_only image2d_t picture) {
  const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  *out = read_imageui(picture, nearest, (int2)(9, 0)).x;
  printf("pixel %u\n", *out);
}

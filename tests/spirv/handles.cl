// Kernels on images, samplers and pipes, and one that prints.

constant sampler_t kLinear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
kernel void paint(write_only image2d_t image) {
  const int x = get_global_id(0), y = get_global_id(1);
  write_imagef(image, (int2)(x, y), (float4)(x + 10 * y, 0, 0, 1));
}
kernel void look(read_only image2d_t image, sampler_t given, global float* out) {
  out[0] = read_imagef(image, (int2)(3, 1)).x;
  out[1] = read_imagef(image, kLinear, (float2)(2, 1.5f)).x;
  out[2] = read_imagef(image, given, (int2)(9, 0)).x;
  out[3] = get_image_width(image) + 10 * get_image_height(image);
}

kernel void put(write_only pipe int packets) {
  const reserve_id_t room = work_group_reserve_write_pipe(packets, get_local_size(0));
  const int value = 3 * get_local_id(0);
  write_pipe(packets, room, get_local_id(0), &value);
  work_group_commit_write_pipe(packets, room);
}
kernel void take(read_only pipe int packets, global int* out) {
  *out = get_pipe_num_packets(packets) + 100 * get_pipe_max_packets(packets);
  for (int value; read_pipe(packets, &value) == 0;) *++out = value;
}

kernel void say(int n) { printf("%d %s %.1f %v2hld\n", n, "is", 0.5f * n, (int2)(1, n)); }

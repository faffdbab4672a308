// Each work-item launches a small kernel of its own.
kernel void parent(global int* out, int child_size) {
  int first = get_global_id(0) * child_size;
  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(child_size), ^{
    out[first + get_global_id(0)] = first;
  });
}

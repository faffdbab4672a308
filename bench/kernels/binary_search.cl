kernel void lower_bound(global uint* positions, global const uint* keys, global const uint* sorted, uint n) {
  uint key = keys[get_global_id(0)], low = 0, high = n;
  while (low < high) {
    uint middle = low + (high - low) / 2;
    if (sorted[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  positions[get_global_id(0)] = low;
}

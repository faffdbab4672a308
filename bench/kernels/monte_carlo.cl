uint next_random(uint* state) {
  *state ^= *state << 13;
  *state ^= *state >> 17;
  *state ^= *state << 5;
  return *state;
}

// Counts the random points that fall inside a quarter circle.
kernel void count_hits(global uint* total, global const uint* seeds, int samples) {
  uint state = seeds[get_global_id(0)], hits = 0;
  for (int i = 0; i < samples; i++) {
    uint x = next_random(&state) >> 17, y = next_random(&state) >> 17;
    if (x * x + y * y < 1u << 30) hits++;
  }
  atomic_add(total, hits);
}

// One link of a chain of launches, each of which needs the result of the one before.
kernel void advance(global uint* values, uint step) {
  const size_t i = get_global_id(0);
  values[i] = 3 * values[i] + step;
}

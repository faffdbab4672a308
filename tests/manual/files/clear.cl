kernel void clear(global float* x) {
  float* first = x;
  *first = 0;
}

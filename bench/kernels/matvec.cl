// A matrix in rows times a vector, with a work-item per row.
kernel void matvec(global float* y, global const float* a, global const float* x, int n) {
  int row = get_global_id(0);
  y[row] = 0.0f;
  for (int j = 0; j < n; j++) y[row] += a[row * n + j] * x[j];
}

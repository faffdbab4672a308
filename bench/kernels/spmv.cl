// A sparse matrix in compressed rows times a vector, with a work-item per row.
kernel void spmv(global float* y, global const int* row_start, global const int* columns, global const float* values,
                 global const float* x, int rows) {
  int row = get_global_id(0);
  if (row >= rows) return;
  float sum = 0.0f;
  for (int i = row_start[row]; i < row_start[row + 1]; i++) sum += values[i] * x[columns[i]];
  y[row] = sum;
}

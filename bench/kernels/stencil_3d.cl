#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define AT(x, y, z) ((((z) & (n - 1)) * n + ((y) & (n - 1))) * n + ((x) & (n - 1)))

// A seven-point Laplacian on a periodic grid whose side is a power of two.
kernel void laplacian(global double* out, global const double* u, int n) {
  int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  out[AT(x, y, z)] = u[AT(x - 1, y, z)] + u[AT(x + 1, y, z)] + u[AT(x, y - 1, z)] + u[AT(x, y + 1, z)] +
                     u[AT(x, y, z - 1)] + u[AT(x, y, z + 1)] - 6.0 * u[AT(x, y, z)];
}

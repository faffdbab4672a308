// Calls the kernels of bounce.cl as C functions, with no OpenCL host code.
#include <stdio.h>

#include "bounce.cl.h"

int main(void) {
  const size_t count = 10000;
  Ball* balls = claro_alloc(count * sizeof(Ball));
  if (!balls || drop(claro_1d(count), balls, 0.01f) || advance(claro_1d(count), balls, 8.0f, 8000)) return 1;
  for (size_t metres = 1; metres <= 100; metres *= 10)
    printf("from %zu m: %d bounces in 8 s\n", metres, balls[metres * 100 - 1].bounces);
  claro_free(balls);
  return 0;
}

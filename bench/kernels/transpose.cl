#define TILE 16

kernel void transpose(global float* out, global const float* in, int n) {
  local float tile[TILE][TILE + 1];
  int tx = get_local_id(0), ty = get_local_id(1);
  int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  tile[ty][tx] = in[(top + ty) * n + left + tx];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(left + ty) * n + top + tx] = tile[tx][ty];
}

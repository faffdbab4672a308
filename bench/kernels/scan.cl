#define GROUP 256

// An inclusive prefix sum within each group.
kernel void scan_groups(global uint* out, global uint* totals, global const uint* in, uint n) {
  local uint sums[GROUP];
  uint lid = get_local_id(0), i = get_global_id(0);
  sums[lid] = i < n ? in[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint distance = 1; distance < GROUP; distance <<= 1) {
    uint earlier = lid >= distance ? sums[lid - distance] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[lid] += earlier;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (i < n) out[i] = sums[lid];
  if (lid == GROUP - 1) totals[get_group_id(0)] = sums[lid];
}

kernel void add_totals(global uint* out, global const uint* scanned_totals, uint n) {
  uint i = get_global_id(0), group = get_group_id(0);
  if (group > 0 && i < n) out[i] += scanned_totals[group - 1];
}

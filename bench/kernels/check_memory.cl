// The kernels make no race, but their places are not linear in the ids, so checks have to log every access.
#define PLACE (get_global_id(0) ^ 1)

kernel void quads(global uint4* a) { a[PLACE] += 1; }
kernel void pairs(global uint2* a) { a[PLACE] += 1; }
kernel void shorts(global ushort* a) { a[PLACE] += 1; }
kernel void bytes(global uchar* a) { a[PLACE] += 1; }

kernel void words(global uint* a) {
  a[PLACE] += 1;
  atomic_inc(&a[PLACE]);
}

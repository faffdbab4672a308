// RUN: claro-compiler %s --target sm_90 --feature cl_khr_subgroup_shuffle -- -cl-std=CL3.0 | FileCheck %s --implicit-check-not=activemask

// CHECK-LABEL: .entry after_a_loop(
// CHECK-NOT: vote
// CHECK-COUNT-5: shfl.sync.idx.b32 {{.*}}, 31, -1;
kernel void after_a_loop(global uint* p, uint n) {
  if (get_global_id(0) >= n) return;
  uint sum = 0;
  while (atomic_inc(p) < 100) ++sum;
  for (uint step = 1; step < 32; step *= 2) sum += sub_group_shuffle_xor(sum, step);
  p[1] = sum;
}

// CHECK-LABEL: .entry in_a_branch(
// CHECK: vote.sync.ballot.b32 [[MASK:%r[0-9]+]], %p{{[0-9]+}}, -1;
// CHECK: shfl.sync.idx.b32 {{.*}}, 31, [[MASK]];
// CHECK: shfl.sync.idx.b32 {{.*}}, 31, -1;
kernel void in_a_branch(global uint* p) {
  uint x = p[get_global_id(0)];
  if (x & 1) x = sub_group_shuffle(x, 3);
  p[get_global_id(0)] = sub_group_shuffle(x, 5);
}

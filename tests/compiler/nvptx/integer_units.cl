// RUN: claro-compiler %s --target sm_90 --kernel mixing | FileCheck %s --check-prefix=MIXING
// RUN: claro-compiler %s --target sm_90 --kernel multiplying | FileCheck %s --check-prefix=MULTIPLYING

// MIXING-COUNT-24: mad.lo.s32 {{%r[0-9]+, %r[0-9]+, %r[0-9]+, %r[0-9]+}};
kernel void mixing(global uint4* v) {
  uint4 s = v[get_global_id(0)];
#pragma unroll
  for (uint i = 1; i <= 32; ++i) s = (uint4)(s.w, s.y + rotate(s.x + (s.y ^ s.z ^ s.w) + i * 77777, 7U), s.yz);
  v[get_global_id(0)] = s;
}

// The other unit is the busier one already.
// MULTIPLYING-NOT: inline asm
kernel void multiplying(global uint4* v) {
  uint4 s = v[get_global_id(0)];
#pragma unroll
  for (uint i = 1; i <= 32; ++i) s = (uint4)(s.w, (s.x + s.y + i) * s.z * s.w * s.x, s.yz);
  v[get_global_id(0)] = s;
}

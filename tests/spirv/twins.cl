// Each kernel gives the same bits from this source and from Clang's SPIR-V of it. It runs as one group of 64, and
// `in` has 1024 random words.

#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define TWIN(name) kernel void name(global uint* out, global const uint* in)
#define I get_global_id(0)
#define MIX(value) out[I] = out[I] * 31 + (uint)(value)
#define MIX_REAL(value) MIX(as_uint((float)(value)))

float real(uint bits) { return (float)(bits & 0xffff) * 0x1p-13f + 0.125f; }

TWIN(integers) {
  const int x = in[I], y = in[I + 64];
  MIX(x / (y >> 20 | 1) + x % 7 + (uint)x / 3 + (x >> y) + ((uint)x >> y));
  MIX(abs(x) + abs_diff(x, y) + add_sat(x, y) + sub_sat((uint)x, (uint)y) + hadd(x, y) + rhadd((uint)x, (uint)y));
  MIX(clamp(x, -9, y & 0xffff) + clz(x) + popcount(y) + rotate(x, y) + mul_hi(x, y) + mad_hi((uint)x, (uint)y, 3U));
  MIX(upsample((short)x, (ushort)y) + mad24(x >> 10, y >> 10, 5) + min((char)x, (char)y) + max((ulong)x, 5UL));
  MIX(max((short4)(x, y, 1, 2), (short4)7).y + mad_sat((uchar)x, (uchar)y, (uchar)1));
}

TWIN(maths) {
  const float x = real(in[I]), y = real(in[I + 64]);
  float whole;
  int exponent;
  MIX_REAL(sin(x) + exp(y) * log(x) - pow(x, y) + atan2(x, y) + fmod(x, y) + pown(x, 3) + ldexp(x, 2));
  MIX_REAL(fract(x, &whole) + whole);
  MIX_REAL(frexp(y, &exponent) + exponent);
  MIX_REAL(clamp(x, 1.0f, 2.0f) + mix(x, y, 0.25f) + step(x, y) + fmax(x, y) + min(x, y) + sign(x - y));
  MIX_REAL(dot((float3)(x, y, 1), cross((float3)(y, x, 2), (float3)(1, x, y))) + length((float2)(x, y)));
  MIX_REAL(cos((double)x) + tanh((float4)(x, y, 0, 1)).y + (float)((half)x * (half)y));
  MIX(isnan(x / 0 * 0) + 2 * isinf(x / 0) + 4 * signbit(x - y) + 8 * isless(x, y) + 16 * isnormal(x));
}

TWIN(conversions) {
  const float x = real(in[I]) * 100 - 300;
  MIX(convert_uchar_sat_rte(x) + convert_int_rtn(x) + convert_short_sat(in[I]) + (long)x);
  MIX_REAL(convert_float_rtz(in[I]) + (float)(int)in[I]);
  MIX(convert_char4_sat((float4)(x, -x, 1, 2)).y + as_uchar4(in[I]).z);
}

TWIN(vectors) {
  const uint4 a = vload4(I, in), b = (uint4)(vload3(I, in + 1), 5);
  MIX(shuffle(a, b).y + shuffle2(a, b, a).w + bitselect(a, b, a.wzyx).x + (a > b ? a : b).z);
  half room[4];
  vstore_half4_rtp((float4)(real(a.x), real(a.y), 1, 2), 0, room);
  MIX_REAL(vload_half4(0, room).y + vload_half(0, room));
  ushort words[8];
  vstore8(as_ushort8(a), 0, words);
  MIX(words[b.x % 8]);
}

typedef struct {
  char tag;
  float3 place;
  short counts[5];
} Item;

constant int kPrimes[] = {2, 3, 5, 7, 11};

__attribute__((noinline)) Item changed(Item item, uint at) {
  item.counts[at % 5] += kPrimes[at % 5];
  item.place.y = at & 255;
  return item;
}

TWIN(structs) {
  Item item = {1, (float3)(1, 2, 3), {1, 2, 3, 4, 5}};
  const Item other = changed(changed(item, in[I]), in[I + 1]);
  for (int k = 0; k < 5; ++k) MIX(item.counts[k] + 10 * other.counts[k]);
  MIX(other.place.y + other.tag);
}

TWIN(branches) {
  uint x = in[I] % 1000 + 1, steps = 0;
  while (x != 1 && steps < 50) {
    switch (x % 6) {
      case 0:
      case 2: x /= 2; break;
      case 3: x += 5;  // and on
      case 4: x -= 1; break;
      default: x = 3 * x + 1;
    }
    ++steps;
  }
  MIX(x + steps);
}

TWIN(groups) {
  local uint tile[64], copied[64];
  event_t copy = async_work_group_copy(copied, in, 64, 0);
  tile[get_local_id(0)] = in[I];
  barrier(CLK_LOCAL_MEM_FENCE);
  wait_group_events(1, &copy);
  MIX(tile[63 - I] + copied[I ^ 5] + get_local_size(0) + get_num_groups(1) + get_work_dim());
  MIX(work_group_scan_inclusive_add(in[I]) + work_group_reduce_min((int)in[I]) + work_group_broadcast(in[I], 9));
  MIX(sub_group_reduce_max(in[I]) + sub_group_broadcast(in[I], 2) + get_sub_group_id() + get_sub_group_size());
}

TWIN(atomics) {
  local uint totals[4];
  if (I < 4) totals[I] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(totals, in[I]);
  atomic_max(totals + 1, in[I]);
  atomic_xor(totals + 2, in[I]);
  atomic_inc(totals + 3);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_cmpxchg(out + I, 0, totals[I % 4]);
}

__attribute__((noinline)) uint third(const uint* words) { return words[2]; }

TWIN(generic_pointers) {
  local uint shared[3];
  const uint own[3] = {1, 2, in[I]};
  if (I == 0) shared[2] = 77;
  barrier(CLK_LOCAL_MEM_FENCE);
  MIX(third(own) + third(in + I) + third(shared));
}

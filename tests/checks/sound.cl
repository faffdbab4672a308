// Kernels without a bug, which look much like those with one. Each adds 1 to its element of `a`.

#define ID get_global_id(0)
#define LID get_local_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

typedef struct {
  char tag;
  int value;
} Padded;

typedef struct {
  int length, values[1];
} Open;

kernel void last_byte(global int* a, global char* odd) {
  if (ID == 0) odd[254] = 1;
  a[ID] += 1;
}

kernel void pointer_outside_access_inside(global int* a) {
  global int* from_one = a - 1;
  int window[4] = {0, 0, 0, 1}, *end = &window[4];
  from_one[ID + 1] += end[-1 - (int)(ID / 64)];
}

kernel void tested_null(global int* a, global int* none) { a[ID] += none ? none[ID] : 1; }

kernel void open_array(global int* a, global Open* b) {
  if (ID < 63) b->values[ID] = 1;
  a[ID] += 1;
}

kernel void aligned_by_hand(global int* a, global int* b) {
  a[ID] += 1 + *(global int*)((ulong)(b + ID) & -16L) * 0;
}

kernel void common_flag(global int* a, global int* b) {
  local int flag;
  flag = 1;
  b[0] = 7;
  a[ID] += flag + b[0] - 7;
}

kernel void common_struct(global int* a, global Padded* b, global Padded* zeros) {
  local Padded chosen;
  chosen = b[0];
  zeros[1] = b[2];
  SYNC;
  a[ID] += chosen.value;
}

kernel void own_bytes(global int* a, local uchar* tile) {
  tile[LID] = 1;
  a[ID] += tile[LID];
}

kernel void own_components(global int* a) {
  local int4 shared;
  if (LID == 0) shared.x = 1;
  if (LID == 1) shared.yz = (int2)(2, 3);
  if (LID == 0) a[ID] += shared.x - 1;
  SYNC;
  a[ID] += shared.z - shared.y;
}

kernel void padding(global int* a, global Padded* b) {
  local Padded records[16];
  records[LID].tag = 0;
  records[LID].value = 1;
  SYNC;
  Padded copy = records[15 - LID];
  if (ID < 32) b[ID] = copy;
  a[ID] += copy.value;
}

kernel void many_barriers(global int* a, local int* tile, int n) {
  int value = 1;
  local int early[16];
  early[LID] = 0;
  for (int i = 0; i < 9 * n; ++i) {
    tile[LID] = value;
    SYNC;
    value = tile[(LID + i) % 16];
    SYNC;
  }
  early[15 - LID] += value;
  a[ID] += early[15 - LID];
}

kernel void whole_groups_leave(global int* a) {
  a[ID] += 1;
  if (ID / 16 % 2) return;
  SYNC;
}

kernel void atomics_only(global int* a, global int* b) {
  local int count;
  if (LID == 0) atomic_xchg(&count, 0);
  SYNC;
  atomic_inc(&count);
  atomic_inc(b);
  SYNC;
  a[ID] += count / 16;
}

kernel void float_addition(global int* a, global int* b) {
  int seen;
  do seen = *b;
  while (atomic_cmpxchg(b, seen, as_int(as_float(seen) + 1)) != seen);
  a[ID] += 1;
}

kernel void last_group_sums(global int* a, global int* b, global int* zeros) {
  a[ID] += 1;
  if (LID != 0) return;
  b[get_group_id(0)] = 1;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  if (atomic_inc(zeros) == 3) b[8] = b[0] + b[1] + b[2] + b[3];
}

kernel void global_within_group(global int* a, global int* b) {
  b[ID] = 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  a[ID] += b[ID ^ 5];
}

kernel void within_sub_group(global int* a, local int* tile) {
  tile[LID] = 1;
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  a[ID] += tile[LID ^ 1];
}

kernel void copied_in(global int* a, global int* b, local int* tile) {
  event_t done = async_work_group_copy(tile, b, 16, 0);
  wait_group_events(1, &done);
  a[ID] += 1 + tile[15 - LID] - b[15 - LID] + work_group_reduce_add(1) - 16;
}

kernel void table_of_pointers(global int* a, global int* b, local int* tile) {
  int own[16];
  int* places[3] = {own, (int*)tile, (int*)(b + 16 * get_group_id(0))};
  places[ID % 3][LID] = 1;
  SYNC;
  a[ID] += ID % 3 == 1 ? tile[LID] : places[ID % 3][LID];
}

kernel void read_and_not_used(global int* a, global int* quarter, local int* tile) {
  float ignored = sin((float)quarter[ID]) + (ID < 16 ? 0 : tile[LID]);
  int kept[2] = {ID < 16 ? ignored : 0, ignored};
  SYNC;
  tile[LID] = ignored;
  a[ID] += 1 + (ID < 16 & ignored > 100) + (ID >= 16 ? kept[ID / 64] : 0);
}

kernel void scan_past_the_end(global int* a, local int* tile) {
  if (LID < 10) tile[LID] = 1;
  for (int step = 1; step < 16; step *= 2) {
    SYNC;
    int sum = tile[LID], earlier = LID >= step ? tile[LID - step] : 0;
    sum = sum > earlier ? sum : earlier;
    SYNC;
    tile[LID] = sum;
  }
  a[ID] += LID < 10 ? tile[LID] : 1;
}

kernel void written_by_each_command(global int* a, global int* patchwork) { a[ID] += patchwork[ID] >= 0; }

kernel void written_first(global int* a, global int* blank) {
  blank[ID] = 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  a[ID] += blank[ID ^ 1];
}

kernel void members_written(global int* a, global Padded* shared_blank) {
  if (ID < 16) {
    shared_blank[ID].tag = 1;
    shared_blank[ID].value = 1;
  }
  a[ID] += 1;
}

kernel void members_copied_later(global int* a, global Padded* b, global Padded* shared_blank) {
  if (ID < 16) b[ID] = shared_blank[ID];
  a[ID] += shared_blank[ID % 16].value;
}

kernel void private_padding(global int* a, global Padded* b, global float3* blank) {
  Padded records[2];
  float3 point;
  for (int i = 0; i < 2; ++i) records[i].tag = records[i].value = 1;
  point.x = point.y = point.z = 1;
  if (ID < 32) b[ID] = records[ID % 2];
  if (ID < 16) blank[ID] = point;
  a[ID] += records[ID % 2].tag;
}

kernel void word_from_bytes(global int* a) {
  union {
    uint word;
    uchar bytes[4];
  } both;
  for (int i = 0; i < 4; ++i) both.bytes[i] = i == 0;
  uint packed;
  for (int i = 0; i < 32; i += 8) packed = packed & ~(255U << i) | (i == 0) << i;
  a[ID] += both.word * packed;
}

kernel void set_by_one_and_shared(global int* a) {
  int for_group, for_sub_group;
  if (LID == 0) for_group = for_sub_group = 1;
  a[ID] += work_group_broadcast(for_group, 0) * sub_group_broadcast(for_sub_group, 0);
}

kernel void beside_mappings(global int* a, global int* being_read, global int* half_mapped, global int* out) {
  if (ID < 32) half_mapped[ID] = 1;
  out[ID] = 1;
  a[ID] += being_read[1];
}

kernel void unaligned_by_type(global int* a, global int* b) {
  typedef struct __attribute__((packed)) {
    char tag;
    int value;
  } Packed;
  a[ID] += vload4(0, b + 1).x + 0 * ((global Packed*)b)[ID % 8].value;
}

kernel void chained_copies(global int* a, global int* b, local int* tile) {
  event_t done[2];
  done[0] = async_work_group_copy(tile, b, 4, 0);
  done[0] = async_work_group_strided_copy(tile + 4, b, 4, 2, done[0]);
  done[1] = async_work_group_copy(tile + 8, b, 8, 0);
  wait_group_events(2, done);
  a[ID] += tile[9];
}

kernel void many_global_barriers(global int* a, global int* b, int n) {
  for (int i = 0; i < 80 * n; ++i) {
    b[ID ^ i % 16] = i;
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
  a[ID] += 1;
}

kernel void shared_reads_beside_shared_atomics(global int* a, global int* quarter) {
  quarter[32 + ID % 2] = 1;
  atomic_inc(quarter);
  a[ID] += quarter[1];
}

uint with_field(uint word, int at, uint value) { return word & ~(255U << at) | value << at; }

kernel void only_inserted_fields_are_used(global int* a, local uint* tile) {
  uint word, shifted, flags;
  word = with_field(with_field(word, 0, 1), 8, ID);
  for (int i = 0; i < 32; ++i) shifted = shifted << 1 | i == 31;
  for (int i = 0; i < 8; ++i)
    if (ID >> i & 1) flags |= 1 << i; else flags &= ~(1 << i);
  tile[LID] = word;
  SYNC;
  a[ID] = (word >> 8) % 256 + (uchar)word * as_uchar4(word).x * shifted * (tile[15 - LID] & 255) + (flags & 255) - ID;
}

kernel void fields_inserted_in_place(global int* a, global uint* blank, local uint* tile) {
  uint own[2];
  for (int i = 0; i < 32; i += 8) {
    blank[ID] = with_field(blank[ID], i, i == 0);
    tile[LID] = with_field(tile[LID], i, i == 0);
    own[ID % 2] = with_field(own[ID % 2], i, i == 0);
  }
  a[ID] += blank[ID] * tile[LID] * own[ID % 2];
}

kernel void swapped_arrays(global int* a) {
  int first[2], second[2], *from = first, *to = second;
  from[1] = 1;
  for (int i = 0; i < a[ID]; ++i) {
    to[1] = from[1] + 1;
    int* other = from;
    from = to;
    to = other;
  }
  a[ID] = from[1];
}

kernel void arrays_in_a_table(global int* a) {
  int first[2], second[3], *both[2] = {first, second + 1};
  both[ID % 2][1] = 1;
  SYNC;
  a[ID] += ID % 2 ? second[2] : first[1];
}

typedef struct {
  char tag;
  int value __attribute__((aligned(8)));
  char name[4];
  union {
    char small;
    int large[3];
  } either;
} Spaced;

kernel void padding_that_looks_like_characters(global int* a, global Spaced* b) {
  Spaced record;
  record.tag = record.either.small = ID;
  record.value = 1;
  for (int i = 0; i < 4; ++i) record.name[i] = i;
  if (ID < 8) b[ID] = record;
  a[ID] += record.value;
}

kernel void aligned_casts(global int* a, global half* zeros) {
  local half halves[64];
  char bytes[12] __attribute__((aligned(4))) = {0, 0, 0, 0, 1};
  vstorea_half3((float3)(0), LID, halves);
  SYNC;
  a[ID] += *(int*)(bytes + 4) + vloada_half3(15 - LID, halves).z + vloada_half4(1, zeros + 4).x + vload_half4(0, zeros + 1).x;
}

kernel void beside_unwritten_pixels(global int* a, read_only image2d_t top_half) {
  const sampler_t linear = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
  float centre = read_imagef(top_half, linear, (float2)(ID % 8 + 0.5f, 3.5f)).x;
  a[ID] += centre + read_imagef(top_half, linear, (float2)(1, 20)).x;
}

kernel void pixels_written(global int* a, write_only image2d_t shared_picture, write_only image2d_t left_mapped) {
  write_imagef(shared_picture, (int2)(ID % 8, ID / 8), (float4)(1));
  write_imagef(left_mapped, (int2)(4 + ID % 4, ID / 8), (float4)(2));
  a[ID] += 1;
}

kernel void pixels_read_later(global int* a, read_only image2d_t shared_picture) {
  a[ID] += read_imagef(shared_picture, (int2)(ID / 8, ID % 8)).x;
}

kernel void pixels_within_group(global int* a, read_write image2d_t canvas) {
  write_imagef(canvas, (int2)(ID % 8, ID / 8), (float4)(1));
  barrier(CLK_IMAGE_MEM_FENCE);
  a[ID] += read_imagef(canvas, (int2)(ID % 8 ^ 1, ID / 8)).x;
}

int after_clearing(int4* vector) {
  vector->x = 0;
  return 1;
}

kernel void subscripts_of_vectors(global int* a, global int4* blank) {
  int3 three;
  int4 four = 1;
  int i = ID % 3;
  bool is_odd = ID % 2;
  three[i] = blank[ID / 4][ID % 4] = 1;
  four[is_odd] += 1;
  int sum = blank[ID / 4][ID % 4] + three[i++] + four.lo[is_odd] + (four * 2)[!is_odd] + four.zw[four[3]];
  a[ID] += sum - 7 + four[after_clearing(&four) + 1];
}

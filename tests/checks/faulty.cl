// Each kernel has one bug. The comment on its line gives the rule, and what the finding must say in JSON.
// Oclgrind finds the same line unless the comment ends in "alone". launch.py says what the arguments are.

#define ID get_global_id(0)
#define LID get_local_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

typedef struct {
  int values[3], total;
} Record;

constant int primes[4] = {2, 3, 5, 7};

kernel void write_past_end(global int* a) {
  a[ID + 1] = 1;  // out-of-bounds {"variable": "a", "access": "write", "index": 64, "size": 64, "work_item": [63], "group": [3]}
}

kernel void read_before_start(global int* a, global int* b) {
  int i = ID;
  a[i] = b[i - 1];  // out-of-bounds {"variable": "b", "access": "read", "index": -1, "work_item": [0]}
}

kernel void unsigned_wrap(global int* a, global int* b) {
  uint i = ID;
  a[i] = b[i - 1];  // out-of-bounds {"index": 4294967295}
}

kernel void far_away(global int* a) {
  if (ID == 5) a[(1L << 30) + ID] = 1;  // out-of-bounds {"index": 1073741829}
}

kernel void one_byte_over(global int* odd) {
  odd[ID] = 1;  // out-of-bounds {"variable": "odd", "index": 63, "size": 63}
}

kernel void wrong_guard(global int* a, int n) {
  for (int i = ID; i <= n; i += 64)
    a[i] = i;  // out-of-bounds {"index": 64, "work_item": [0]}
}

kernel void walking_pointer(global int* a, global int* b, int n) {
  int sum = 0;
  for (global int* p = b; p <= b + n; ++p)
    sum += *p;  // out-of-bounds {"variable": "b", "index": 64, "count": 64}
  a[ID] = sum;
}

kernel void either_buffer(global int* a, global int* part) {
  global int* p = ID % 2 ? part : a;
  p[ID] = 1;  // out-of-bounds {"variable": "part", "index": 33, "size": 32, "count": 16} alone
}

kernel void past_sub_buffer(global int* part) {
  if (ID <= 32) part[ID] = 1;  // out-of-bounds {"variable": "part", "index": 32, "size": 32} alone
}

kernel void vector_load(global int* a, global int* b) {
  a[ID] = vload4(0, b + ID).w;  // out-of-bounds {"variable": "b", "index": 61, "size": 64, "count": 3}
}

kernel void vector_store(global int* a) {
  if (ID < 22) vstore3((int3)(1), ID, a);  // out-of-bounds {"work_item": [21], "index": 64}
}

kernel void builtin_output(global float* a, global float* b) {
  a[ID] = fract(1.5f, b + ID + 1);  // out-of-bounds {"variable": "b", "access": "write"}
}

kernel void atomic_past_end(global int* a) {
  atomic_inc(&a[2 * ID]);  // out-of-bounds {"access": "atomic_update", "index": 64, "count": 32}
}

kernel void exchange_loop(global int* a, int n) {
  if (ID == 0)
    while (atomic_cmpxchg(&a[n], 5, 6) != 5) {}  // out-of-bounds {"index": 64} alone
}

kernel void struct_copy(global Record* a, global Record* b) {
  if (ID < 16) a[ID] = b[ID + 1];  // out-of-bounds {"variable": "b", "index": 16, "size": 16}
}

void put(global int* to, int at) {
  to[at] = at;  // out-of-bounds {"kernel": "in_helper", "variable": "b"}
}

kernel void in_helper(global int* b) { put(b, ID + 1); }

kernel void constant_buffer(global int* a, constant int* in) {
  a[ID] = in[ID + 1];  // out-of-bounds {"variable": "in", "index": 64}
}

kernel void constant_table(global int* a) {
  a[ID] = primes[ID % 5];  // out-of-bounds {"variable": "primes", "index": 4, "size": 4}
}

kernel void local_argument(global int* a, local int* tile) {
  tile[LID + 1] = 1;  // out-of-bounds {"variable": "tile", "index": 16, "size": 16, "count": 4}
  SYNC;
  a[ID] = tile[1];
}

kernel void local_array(global int* a) {
  local int first[16], second[16];
  first[LID] = second[LID] = 1;
  SYNC;
  a[ID] = first[LID + 1] + second[LID];  // out-of-bounds {"variable": "first", "index": 16, "size": 16}
}

kernel void into_next_row(global int* a) {
  local int rows[2][16];
  rows[0][LID] = rows[1][LID] = 1;
  SYNC;
  a[ID] = rows[0][LID + 1];  // out-of-bounds {"variable": "rows", "index": 16, "size": 16}
}

kernel void into_next_member(global Record* a) {
  if (ID < 4) a[0].values[ID] = 1;  // out-of-bounds {"index": 3, "size": 3}
}

kernel void async_copy(global int* a, local int* tile) {
  event_t done = async_work_group_copy(tile, a + 16 * get_group_id(0) + 1, 16, 0);  // out-of-bounds {"variable": "a", "other": {"access": "wait", "line": 122}}
  wait_group_events(1, &done);
}

kernel void private_read(global int* a) {
  int window[4];
  for (int i = 0; i < 4; ++i) window[i] = a[ID] + i;
  a[ID] = window[ID % 5];  // out-of-bounds {"variable": "window", "index": 4, "size": 4}
}

kernel void private_write(global int* a, int n) {
  int window[4] = {0};
  for (int i = 0; i <= n / 16; ++i)
    window[i] = i + n;  // out-of-bounds {"variable": "window", "access": "write", "index": 4, "count": 64}
  a[ID] = window[ID % 4];
}

int pick(Record record, int at) {
  return record.values[at];  // out-of-bounds {"kernel": "struct_parameter", "variable": "record", "index": 3, "size": 3}
}

kernel void struct_parameter(global int* a, global Record* b) { a[ID] = pick(*b, ID % 4); }

kernel void huge_index(global int* a, int n) {
  a[((long)n << 56) + ID] = 1;  // out-of-bounds {"variable": "a", "index": null} alone
}

kernel void null_argument(global int* a, global int* none) {
  a[ID] = none[ID];  // null-pointer {"variable": "none", "count": 64}
}

kernel void null_on_one_path(global int* a) {
  global int* p = ID == 9 ? 0 : a;
  p[ID] = 1;  // null-pointer {"work_item": [9], "count": 1}
}

kernel void read_only_buffer(global int* in) {
  in[ID] = 1;  // read-only {"variable": "in", "index": 0, "count": 64}
}

kernel void outside_image(write_only image2d_t picture) {
  write_imagef(picture, (int2)(ID % 8, ID / 8 + 1), (float4)(1));  // image-range {"variable": "picture", "index": [0, 8], "size": [8, 8]}
}

kernel void left_of_image(write_only image2d_t picture) {
  write_imagef(picture, (int2)((int)ID % 8 - 1, ID / 8), (float4)(1));  // image-range {"index": [-1, 0], "count": 8} alone
}

kernel void barrier_in_branch(global int* a) {
  if (LID < 8)
    SYNC;  // barrier-divergence {"index": 8, "size": 16, "count": 4, "other": {"access": "return", "work_item": [8]}}
  a[ID] = 1;
}

kernel void return_before_barrier(global int* a, int n) {
  if (ID >= n - 3) return;
  SYNC;  // barrier-divergence {"index": 13, "group": [3], "count": 1}
  a[ID] = 1;
}

kernel void uneven_loop(global int* a) {
  for (int i = LID; i < 20; i += 16) {
    a[ID] += i;
    SYNC;  // barrier-divergence {"index": 4}
  }
}

kernel void two_barriers(global int* a) {
  if (LID % 2) { a[ID] = 1; SYNC; } else { SYNC; a[ID] = 2; }  // barrier-divergence {"other": {"access": "barrier"}} alone
}

kernel void missing_barrier(global int* a, local int* tile) {
  tile[LID] = a[ID];
  a[ID] = tile[15 - LID];  // local-race {"variable": "tile", "other": {"access": "write", "text": "tile[LID] = a[ID];"}}
}

kernel void overwritten_while_read(global int* a, local int* tile) {
  tile[LID] = a[ID];
  SYNC;
  int first = tile[0];
  if (LID == 15) tile[0] = 5;  // local-race {"index": 0, "work_item": [15], "other": {"access": "read"}}
  a[ID] = first;
}

kernel void shared_counter(global int* a) {
  local int sum;
  if (LID == 0) sum = 0;
  SYNC;
  sum += LID;  // local-race {"variable": "sum"}
  SYNC;
  a[ID] = sum;
}

kernel void same_slot(global int* a, local int* tile) {
  tile[LID / 2] = LID;  // local-race {"access": "write", "other": {"access": "write"}}
  SYNC;
  a[ID] = tile[0];
}

kernel void warp_reduction(global int* a, local volatile int* tile) {
  tile[LID] = a[ID];
  SYNC;
  for (int step = 8; step > 0; step /= 2)
    if (LID < step) tile[LID] += tile[LID + step];  // local-race {}
  if (LID == 0) a[ID] = tile[0];
}

kernel void wrong_fence(global int* a, local int* tile) {
  tile[LID] = a[ID];
  barrier(CLK_GLOBAL_MEM_FENCE);
  a[ID] = tile[15 - LID];  // local-race {}
}

kernel void atomic_and_plain(global int* a, local int* tile) {
  tile[LID] = 0;
  SYNC;
  atomic_inc(&tile[0]);
  a[ID] = tile[0];  // local-race {"other": {"access": "atomic_update"}}
}

kernel void neighbouring_bytes(global int* a, local uchar* tile) {
  tile[LID] = LID;
  if (LID > 0) a[ID] = tile[LID - 1];  // local-race {}
}

kernel void between_unrelated_atomics(global int* a, global int* zeros, local int* tile) {
  local int ticket;
  if (LID == 0) ticket = atomic_inc(zeros);
  SYNC;
  tile[LID] = ticket;
  a[ID] = tile[15 - LID];  // local-race {}
  if (LID == 0) atomic_inc(zeros + 1);
}

kernel void read_before_wait(global int* a, global int* b, local int* tile) {
  event_t done = async_work_group_copy(tile, b, 16, 0);
  a[ID] = tile[LID];  // local-race {}
  wait_group_events(1, &done);
}

kernel void different_structs(global int* a, global Record* b) {
  local Record chosen;
  chosen = b[LID];  // local-race {"variable": "chosen"}
  SYNC;
  a[ID] = chosen.total;
}

kernel void half_filled(global int* a, local int* tile) {
  if (LID < 8) tile[LID] = 1;
  SYNC;
  a[ID] = tile[LID];  // local-unwritten {"variable": "tile", "index": 8, "count": 32}
}

kernel void filled_by_first_group(global int* a, local int* tile) {
  if (get_group_id(0) == 0) tile[LID] = 1;
  SYNC;
  a[ID] = tile[LID];  // local-unwritten {"group": [1], "count": 48}
}

kernel void histogram_not_cleared(global int* a, local int* tile) {
  atomic_inc(&tile[LID]);  // local-unwritten {"access": "atomic_update"} alone
  SYNC;
  a[ID] = tile[0];
}

global int* element(global int* a, int i) { return a + i; }
kernel void through_returned_pointer(global int* a) {
  *element(a, ID + 1) = 1;  // out-of-bounds {"variable": "a", "index": 64}
}

kernel void global_sum(global int* a) {
  a[0] += ID;  // global-race {"variable": "a", "index": 0}
}

kernel void only_signs_differ(global float2* a) {
  a[0] = ID % 2 ? (float2)(1) : (float2)(-1);  // global-race {}
}

kernel void in_place_stencil(global int* a) {
  if (ID > 0) a[ID] = a[ID - 1] + 1;  // global-race {}
}

kernel void barrier_across_groups(global int* a, global int* b) {
  a[ID] = ID;
  barrier(CLK_GLOBAL_MEM_FENCE);
  b[ID] = a[63 - ID];  // global-race {"variable": "a"}
}

kernel void local_fence_for_global(global int* a, global int* b) {
  a[ID] = ID;
  SYNC;
  b[ID] = a[ID ^ 1];  // global-race {}
}

kernel void rows_overlap(global int* a, int2 plane, int n) {
  a[get_global_id(1) * (n / 9) + get_global_id(0)] = get_global_id(1);  // global-race {}
}

kernel void records_overlap(global int* a, global short* b) {
  b[ID] = 1;
  b[ID + 1] = 2;  // global-race {"variable": "b"}
}

kernel void column_for_all_rows(global int* a, int2 plane) {
  a[get_global_id(0)] = get_global_id(1);  // global-race {}
}

kernel void first_reader_writes(global int* a, global int* b) {
  if (ID < 16) a[ID] = b[0];
  SYNC;
  if (ID == 0) b[0] = 9;  // global-race {"other": {"access": "read"}}
}

kernel void last_reader_writes(global int* a, global int* b) {
  if (ID < 16) a[ID] = b[0];
  SYNC;
  if (ID == 15) b[0] = 9;  // global-race {"other": {"access": "read"}}
}

kernel void count_read_early(global int* a, global int* zeros) {
  atomic_inc(zeros);
  a[ID] = zeros[0];  // global-race {"other": {"access": "atomic_update"}}
}

kernel void same_epoch(global int* a, global int* b) {
  b[ID] = 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (ID == 18) b[17] = 2;
  if (ID == 21) a[ID] = b[17];  // global-race {"work_item": [21], "other": {"work_item": [18], "group": [1]}}
}

kernel void never_written(global int* a, global int* blank) {
  blank[ID] += a[ID];  // global-unwritten {"variable": "blank", "index": 0, "size": 64, "count": 64}
}

kernel void upload_in_elements(global int* a, global int* quarter) {
  int value = quarter[ID];
  a[ID] = 2 * value;  // global-unwritten {"index": 16, "count": 48, "other": {"text": "int value = quarter[ID];"}}
}

kernel void copy_of_unwritten(global int* a, constant int* copied_quarter) {
  a[ID] = copied_quarter[ID];  // global-unwritten {"index": 16, "count": 48} alone
}

kernel void unwritten_condition(global int* a, global int* quarter) {
  if (quarter[ID] > 3)  // global-unwritten {"access": "branch", "work_item": [16]}
    a[ID] = 1;
}

kernel void unwritten_index(global int* a, global int* b, global int* quarter) {
  a[ID] = b[quarter[ID] & 63];  // global-unwritten {"access": "address", "variable": "quarter"}
}

kernel void counter_not_cleared(global int* blank) {
  if (ID == 3) atomic_inc(blank);  // global-unwritten {"access": "atomic_update"}
}

kernel void through_local_memory(global int* a, global int* quarter, local int* tile) {
  tile[LID] = quarter[ID];
  SYNC;
  a[ID] = tile[15 - LID];  // global-unwritten {"variable": "quarter", "count": 48}
}

kernel void through_builtin(global float* a, global float* blank) {
  a[ID] = sin(blank[ID]);  // global-unwritten {"access": "write", "count": 64}
}

kernel void unwritten_struct(global Record* a, global Record* quarter) {
  if (ID < 16) a[ID] = quarter[ID];  // global-unwritten {"index": 4, "count": 12}
}

kernel void sum_not_cleared(global int* a) {
  int sum;
  for (int i = 0; i < ID % 4; ++i) sum += i;
  a[ID] = sum;  // private-unwritten {"variable": "sum", "count": 64, "other": {"access": "declare", "text": "int sum;"}}
}

kernel void set_on_one_path(global int* a) {
  int value;
  if (a[ID] != 7) value = 1;
  a[ID] = value;  // private-unwritten {"work_item": [7], "count": 1}
}

kernel void array_filled_in_part(global int* a, int n) {
  int window[8];
  for (int i = 0; i < n / 10; ++i) window[i] = i;
  a[ID] = window[ID % 8];  // private-unwritten {"variable": "window", "work_item": [6], "count": 16}
}

kernel void component_not_set(global int4* a) {
  int4 point;
  point.xyz = (int3)(1, 2, 3);
  if (ID < 16) a[ID] = point;  // private-unwritten {"variable": "point"}
}

typedef struct {
  char tag;
  int first, second;
} Tagged;

kernel void member_not_set(global Tagged* a) {
  Tagged record;
  record.tag = 1;
  record.first = 2;
  if (ID < 16) a[ID] = record;  // private-unwritten {"variable": "record"}
}

void maybe_set(int* result, int value) {
  if (value > 0) *result = value;
}

kernel void result_not_set(global int* a) {
  int result;
  maybe_set(&result, ID);
  a[ID] = result;  // private-unwritten {"count": 1}
}

kernel void reads_write_only(global int* a, global int* out) {
  a[ID] = out[ID];  // write-only {"variable": "out", "count": 64}
}

kernel void reads_mapped(global int* a, global int* being_written) {
  a[ID] = being_written[ID];  // mapped {"access": "read", "count": 64}
}

kernel void writes_mapped(global int* being_read) {
  being_read[ID] = 1;  // mapped {"access": "write", "count": 64}
}

kernel void reaches_mapped_part(global int* half_mapped) {
  if (ID <= 32) half_mapped[ID] = 1;  // mapped {"index": 32, "count": 1} alone
}

kernel void misaligned_vector(global int* a, global int* b) {
  int4 four = *(global int4*)(b + ID % 32);  // misaligned {"variable": "b", "work_item": [1], "count": 48}
  a[ID] = four.x + four.w;
}

kernel void misaligned_local(global int* a, local char* tile) {
  if (LID == 0) *(local int*)(tile + 2) = 1;  // misaligned {"variable": "tile", "count": 4}
}

kernel void misaligned_private(global int* a) {
  char bytes[8] = {0}, *second = bytes + 1;
  a[ID] = *(int*)second;  // misaligned {"variable": "bytes"}
}

kernel void copy_with_own_source(global int* b, local int* tile) {
  event_t done = async_work_group_copy(tile, b + LID, 1, 0);  // async-copy {"access": "copy", "work_item": [1]}
  wait_group_events(1, &done);
}

kernel void copy_by_one(global int* b, local int* tile) {
  event_t done = async_work_group_copy(tile, b, 8, 0);
  if (LID == 0) async_work_group_copy(tile + 8, b, 8, done);  // async-copy {"index": 1, "size": 16}
  wait_group_events(1, &done);
}

kernel void copy_not_awaited(global int* b, local int* tile) {
  async_work_group_copy(tile, b, 16, 0);  // async-copy {"count": 4, "other": {"access": "return", "line": 481}}
}

kernel void awaited_twice(global int* b, local int* tile) {
  event_t done = async_work_group_copy(tile, b, 16, 0);
  wait_group_events(1, &done);
  wait_group_events(1, &done);  // async-copy {"access": "wait"}
}

kernel void different_events(global int* b, local int* tile) {
  event_t done[2] = {async_work_group_copy(tile, b, 8, 0), async_work_group_copy(tile + 8, b, 8, 0)};
  wait_group_events(1, done + LID % 2);  // async-copy {"access": "wait", "index": 8}
}

kernel void read_among_atomics(global int* a, global int* quarter) {
  quarter[32 + ID % 2] = 1;
  if (ID != 40) atomic_inc(quarter); else a[0] = quarter[0];  // global-race {"variable": "quarter", "index": 0} alone
}

kernel void masked_and_joined(global int* a) {
  int flags;
  a[ID] = (flags & 255) | a[ID];  // private-unwritten {"variable": "flags", "count": 64}
}

kernel void field_left_out(global uint* a) {
  uint word;
  for (int i = 0; i < 24; i += 8) word = word & ~(255U << i) | (uint)ID << i;
  a[ID] = word;  // private-unwritten {"variable": "word", "count": 64}
}

kernel void packed_from_unwritten(global uint* a, global uint* quarter, local uint* tile) {
  tile[LID] = (quarter[ID] & 255) | 0xff000000;
  SYNC;
  a[ID] = tile[15 - LID];  // global-unwritten {"variable": "quarter", "count": 48}
}

kernel void swapped_arrays(global int* a) {
  int first[2], second[2], *from = first, *to = second;
  first[0] = first[1] = 1;
  for (int i = 0; i < a[ID]; ++i) {
    to[0] = from[0] + 1;
    int* other = from;
    from = to;
    to = other;
  }
  a[ID] = from[1];  // private-unwritten {"variable": "second", "work_item": [1], "count": 32}
}

kernel void arrays_in_a_table(global int* a) {
  int first[2], second[2], *both[2] = {first, second};
  both[ID / 64][0] = 1;
  a[ID] = both[ID % 2][0];  // private-unwritten {"variable": "second", "work_item": [1], "count": 32}
}

typedef struct {
  float weight;
  char name[4];
} Named;

kernel void member_beside_characters(global Named* a) {
  Named record;
  for (int i = 0; i < 4; ++i) record.name[i] = i;
  if (ID < 32) a[ID] = record;  // private-unwritten {"variable": "record"}
}

typedef struct {
  int kind;
  union {
    int whole;
    float real;
  } value;
} Variant;

kernel void member_beside_union(global Variant* a) {
  Variant record;
  record.value.whole = 1;
  if (ID < 32) a[ID] = record;  // private-unwritten {"variable": "record"}
}

kernel void unwritten_pixels(global float* a, read_only image2d_t top_half) {
  a[ID] = read_imagef(top_half, (int2)(ID % 8, ID / 8)).x;  // global-unwritten {"variable": "top_half", "index": 32, "count": 32}
}

kernel void filtered_unwritten_pixels(global float* a, read_only image2d_t top_half) {
  const sampler_t linear = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
  a[ID] = read_imagef(top_half, linear, (float2)(ID % 8, ID / 8)).x;  // global-unwritten {"variable": "top_half", "count": 32}
}

kernel void unwritten_coordinate(global float* a, read_only image2d_t top_half) {
  int x;
  a[ID] = read_imagef(top_half, (int2)(x & 7, 0)).x;  // private-unwritten {"variable": "x", "access": "address"}
}

kernel void same_pixel(write_only image2d_t picture) {
  write_imagef(picture, (int2)(ID % 8, 0), (float4)(ID));  // global-race {"variable": "picture"}
}

kernel void writes_mapped_image(write_only image2d_t mapped_picture) {
  write_imagef(mapped_picture, (int2)(ID % 8, ID / 8), (float4)(1));  // mapped {"count": 64}
}

kernel void cast_of_private_array(global int* a) {
  char bytes[8] = {0};
  a[ID] = *(int*)(bytes + 1);  // misaligned {"variable": "bytes"}
}

kernel void cast_of_local_array(global int* a) {
  local int words[32];
  words[LID] = words[LID + 16] = 1;
  SYNC;
  a[ID] = (*(local int4*)(words + 1)).y;  // misaligned {"variable": "words"}
}

kernel void misaligned_halves(global float4* a, global half* b) {
  if (ID < 16) a[ID] = vloada_half4(ID, b + 1);  // misaligned {"variable": "b", "count": 16} alone
}

kernel void past_private_vector(global int* a) {
  int4 four = a[ID];
  a[ID] = four[ID % 5];  // out-of-bounds {"variable": "four", "access": "read", "index": 4, "size": 4, "count": 12} alone
}

kernel void into_next_vector(global int4* a) {
  if (ID < 5) a[0][ID] = 1;  // out-of-bounds {"variable": "a", "access": "write", "index": 4, "size": 4, "count": 1} alone
}

kernel void into_vector_padding(global int* a, global int3* b) {
  a[ID] = b[1][ID % 4];  // out-of-bounds {"variable": "b", "index": 3, "size": 3, "count": 16} alone
}

kernel void constant_subscript(global int* a) {
  int2 two = 0;
  two[2] = 1;  // out-of-bounds {"variable": "two", "access": "write", "index": 2, "size": 2} alone
  a[ID] = two.x;
}

kernel void past_computed_vector(global int* a, global int4* b) {
  a[ID] = (b[0] + b[1])[(int)ID % 4 - 1];  // out-of-bounds {"index": -1, "size": 4, "count": 16} alone
}

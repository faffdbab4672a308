// Pipes, by the names that Clang calls. Nothing here waits for another work-item, which might be a lane of the same
// vector. The types `pipe` and `reserve_id_t` are pointers by the time that a call and its definition meet.

#include "builtins/overloads.h"
#include "builtins/primitives.h"

/// The readers' or the writers' end of the ring.
typedef struct {
  ulong state;      ///< the position after the last reservation, times OPEN_LIMIT, plus how many are still open
  ulong committed;  ///< no reservation before this position is open
} End;

typedef struct __attribute__((aligned(128))) {
  uint packet_bytes, capacity;
  End read, write;
} PipeHeader;

#define CLARO_OF_PIPES
#include "abi/shared_layouts.def"

typedef global PipeHeader* Pipe;
typedef global void* Reservation;  ///< the index of its first packet, times 2^32, plus their number

#define OPEN_LIMIT (1UL << 24)
#define NO_RESERVATION ((Reservation)ULONG_MAX)
#define LOAD(word) __atomic_load_n(&(word), __ATOMIC_ACQUIRE)
#define REPLACE(word, seen, value) \
  __atomic_compare_exchange_n(&(word), &(seen), value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)

/// Positions count packets, and wrap at a multiple of the capacity.
HELPER ulong period(Pipe ring) { return ULONG_MAX / OPEN_LIMIT / ring->capacity * ring->capacity; }
HELPER ulong ahead(Pipe ring, ulong position, ulong of) { return position - of + (position < of ? period(ring) : 0); }

// These two are not inlined, because a kernel with a compare-and-swap loop would run as scalar code.

static __attribute__((noinline)) Reservation reserve(Pipe ring, bool writes, uint count) {
  global End* end = writes ? &ring->write : &ring->read;
  for (ulong state = LOAD(end->state);;) {
    const ulong position = state / OPEN_LIMIT,
                other = writes ? LOAD(ring->read.committed) : LOAD(ring->write.committed);
    const ulong room = writes ? ring->capacity - ahead(ring, position, other) : ahead(ring, other, position);
    const bool fits = count <= room & state % OPEN_LIMIT < OPEN_LIMIT - 1;
    // A refusal also only counts if the state is still the one that it was based on.
    const ulong next = fits ? (position + count) % period(ring) * OPEN_LIMIT + state % OPEN_LIMIT + 1 : state;
    if (REPLACE(end->state, state, next))
      return fits ? (Reservation)(position % ring->capacity << 32 | count) : NO_RESERVATION;
  }
}

/// The last reservation to close hands all earlier ones over to the other end.
static __attribute__((noinline)) void commit(Pipe ring, bool writes, Reservation id) {
  if (id == NO_RESERVATION) return;
  global End* end = writes ? &ring->write : &ring->read;
  const ulong state = __atomic_sub_fetch(&end->state, 1, __ATOMIC_ACQ_REL), position = state / OPEN_LIMIT;
  if (state % OPEN_LIMIT != 0) return;
  for (ulong seen = LOAD(end->committed); ahead(ring, position, seen) <= ring->capacity;)
    if (REPLACE(end->committed, seen, position)) return;
}

#define PACKET uint bytes, uint alignment

HELPER int transfer(Pipe ring, bool writes, Reservation id, uint index, char* packet, PACKET) {
  if (id == NO_RESERVATION | index >= (uint)(ulong)id | bytes > ring->packet_bytes) return -1;
  ulong slot = ((ulong)id >> 32) + index;
  if (slot >= ring->capacity) slot -= ring->capacity;
  char* place = (global char*)(ring + 1) + slot * ring->packet_bytes;
  char *to = writes ? place : packet, *from = writes ? packet : place;
  if (alignment >= 4 && ring->packet_bytes % 4 == 0) {
    for (uint i = 0; i < bytes / 4; ++i) ((uint*)to)[i] = ((uint*)from)[i];
  } else {
    for (uint i = 0; i < bytes; ++i) to[i] = from[i];
  }
  return 0;
}

HELPER bool leads_group(void) { return get_local_linear_id() == 0; }

#define DIRECTION(verb, writes)                                                                                \
  Reservation __reserve_##verb##_pipe(Pipe ring, uint count, PACKET) { return reserve(ring, writes, count); }  \
  void __commit_##verb##_pipe(Pipe ring, Reservation id, PACKET) { commit(ring, writes, id); }                 \
  int __##verb##_pipe_4(Pipe ring, Reservation id, uint index, void* packet, PACKET) {                         \
    return transfer(ring, writes, id, index, packet, bytes, alignment);                                        \
  }                                                                                                            \
  int __##verb##_pipe_2(Pipe ring, void* packet, PACKET) {                                                     \
    if (bytes > ring->packet_bytes) return -1;                                                                 \
    const Reservation id = reserve(ring, writes, 1);                                                           \
    const int status = transfer(ring, writes, id, 0, packet, bytes, alignment);                                \
    commit(ring, writes, id);                                                                                  \
    return status;                                                                                             \
  }                                                                                                            \
  Reservation __work_group_reserve_##verb##_pipe(Pipe ring, uint count, PACKET) {                              \
    return (Reservation)work_group_broadcast(leads_group() ? (ulong)reserve(ring, writes, count) : 0, 0);      \
  }                                                                                                            \
  void __work_group_commit_##verb##_pipe(Pipe ring, Reservation id, PACKET) {                                  \
    __claro_barrier();                                                                                         \
    if (leads_group()) commit(ring, writes, id);                                                               \
  }                                                                                                            \
  Reservation __sub_group_reserve_##verb##_pipe(Pipe ring, uint count, PACKET) {                               \
    return (Reservation)sub_group_broadcast(__claro_lane() == 0 ? (ulong)reserve(ring, writes, count) : 0, 0); \
  }                                                                                                            \
  void __sub_group_commit_##verb##_pipe(Pipe ring, Reservation id, PACKET) {                                   \
    __claro_sub_group_barrier();                                                                               \
    if (__claro_lane() == 0) commit(ring, writes, id);                                                         \
  }

DIRECTION(read, false)
DIRECTION(write, true)

#define QUERIES(access)                                                              \
  uint __get_pipe_max_packets_##access(Pipe ring, PACKET) { return ring->capacity; } \
  uint __get_pipe_num_packets_##access(Pipe ring, PACKET) {                          \
    const ulong taken = LOAD(ring->read.state) / OPEN_LIMIT;                         \
    return ahead(ring, LOAD(ring->write.committed), taken);                          \
  }

QUERIES(ro)
QUERIES(wo)

Reservation __null_reserve_id(void) { return NO_RESERVATION; }

bool is_valid(Reservation id) __asm("_Z19is_valid_reserve_id13ocl_reserveid");
bool is_valid(Reservation id) { return id != NO_RESERVATION; }

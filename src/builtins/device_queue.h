#pragma once

// The memory of device-side enqueue, as abi/device_queue.h describes it.

#include "builtins/overloads.h"
#include "builtins/primitives.h"

typedef struct {
  ulong pending, capacity;
} QueueHeader;

typedef struct {
  uint references;
  int status;
  ulong marks, run_nanoseconds, total_nanoseconds, waiters, capture;
  uint parent, open;
  int outcome;
} EventSlot;

typedef struct {
  ulong local_bytes;
  uint group_size, group_size_multiple, uniform_groups_only, sub_group_size;
} BlockLimits;

typedef struct {
  global QueueHeader* default_queue;
  global const BlockLimits* blocks;
  global EventSlot* events;
  ulong local_bytes;
  uint max_events, refusals;
  uint live_events __attribute__((aligned(64)));
  uint event_cursor, slots_in_play;
} FamilyHeader;

typedef struct Outbox {
  ulong used, capacity;
  global FamilyHeader* family;
  global struct Outbox* receiver;
  ulong sender;
} Outbox;

enum { RECORD_LAUNCH, RECORD_MARKER, RECORD_STATUS, RECORD_CAPTURE };

typedef struct {
  uint bytes;
  ushort kind, sender;
  uint event, wait_count;
  ulong operand;
} Record;

typedef struct {
  ulong offset[3], size[3];
  uint group_size[3], dimensions, block, local_bytes;
} ChildLaunch;

enum { NO_QUEUE, QUEUE_FULL, BAD_RANGE, BAD_WAIT_LIST, BAD_LOCAL_SIZE, NO_LOCAL_MEMORY, NO_EVENTS };

#define CLARO_OF_QUEUES
#include "abi/shared_layouts.def"

/// Clang's ndrange_t. A local size of zeros leaves the choice to the device.
typedef struct {
  uint dimensions;
  ulong offset[3], size[3], group_size[3];
} Range;

// The types `queue_t` and `clk_event_t` are pointers by the time that a call and its definition meet.
typedef global QueueHeader* Queue;
typedef global void* Event;  ///< its slot's index plus one

/// Defines a function under the symbol that Clang calls.
#define NAMED(symbol, Result, name, ...)  \
  Result name(__VA_ARGS__) __asm(symbol); \
  Result name(__VA_ARGS__)

HELPER global Outbox* outbox(void) { return __claro_outbox(); }

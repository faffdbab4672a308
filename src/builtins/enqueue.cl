// Device-side enqueue. A work-item checks its request and appends a record to its launch's outbox, which the runtime
// reads when the launch has ended. That satisfies each of the three flags, and no work-item ever waits.

#include "builtins/device_queue.h"

#define NO_EVENT ((Event)ULONG_MAX)
#define ADD(word, amount) __atomic_fetch_add(&(word), amount, __ATOMIC_RELAXED)
#define LOAD(word) __atomic_load_n(&(word), __ATOMIC_ACQUIRE)

/// Called once per work-item. Inlined, these would be large, and their loops would keep the kernel scalar.
#define PER_ITEM static __attribute__((noinline))

typedef global FamilyHeader* Family;

enum { IS_USER_EVENT = 1, STATUS_IS_SET = 2, IS_CAPTURED = 4 };

HELPER int refuse(Family family, uint reason, int code) {
  __atomic_fetch_or(&family->refusals, 1U << reason, __ATOMIC_RELAXED);
  return code;
}

HELPER global EventSlot* slot_of(Family family, Event event) { return family->events + ((ulong)event - 1); }

HELPER bool is_live(Family family, Event event) {
  return (ulong)event - 1 < 2 * family->max_events && LOAD(slot_of(family, event)->references) > 0;
}

PER_ITEM Event new_event(Family family, uint references, ulong marks) {
  if (ADD(family->live_events, 1) >= family->max_events) {
    ADD(family->live_events, -1);
    refuse(family, NO_EVENTS, 0);
    return NO_EVENT;
  }
  for (;;) {
    // The search keeps to twice as many slots as are in use, so it is short and touches little memory.
    const uint window = 2 * min(max(LOAD(family->live_events), 64U), family->max_events);
    const ulong index = ADD(family->event_cursor, 1) * 0x9e3779b9U * (ulong)window >> 32;
    if (window > LOAD(family->slots_in_play)) __atomic_fetch_max(&family->slots_in_play, window, __ATOMIC_RELAXED);
    global EventSlot* slot = family->events + index;
    uint unused = 0;
    if (!__atomic_compare_exchange_n(&slot->references, &unused, references, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
      continue;
    slot->status = CL_SUBMITTED;
    slot->marks = marks;
    slot->run_nanoseconds = slot->total_nanoseconds = slot->waiters = slot->capture = 0;
    return (Event)(index + 1);
  }
}

PER_ITEM void add_references(Family family, Event event, int count) {
  if (is_live(family, event) && __atomic_add_fetch(&slot_of(family, event)->references, count, __ATOMIC_ACQ_REL) == 0)
    ADD(family->live_events, -1);
}

/// Null if there is no room. The first call that fails closes the outbox where its record would have begun.
HELPER global Record* append(global Outbox* own, uint kind, uint bytes, ulong operand) {
  global Outbox* box = own->receiver;
  const ulong start = ADD(box->used, bytes);
  if (start + bytes > __atomic_load_n(&box->capacity, __ATOMIC_RELAXED)) {
    __atomic_fetch_min(&box->capacity, start, __ATOMIC_RELAXED);
    return NULL;
  }
  global Record* record = (global Record*)((global char*)(box + 1) + start);
  record->bytes = bytes;
  record->kind = kind;
  record->sender = own->sender;
  record->event = record->wait_count = 0;
  record->operand = operand;
  return record;
}

#define EVENTS uint wait_count, const Event *wait_list, Event *result

/// Appends a command with room for `body_bytes` after its wait list, and sets `body` to that place.
HELPER int append_command(global Outbox* box, Queue queue, uint kind, EVENTS, ulong body_bytes,
                          global ulong* private* body) {
  Family family = box->family;
  if (!queue) return refuse(family, NO_QUEUE, CLK_INVALID_QUEUE);
  bool list_is_valid = (wait_count == 0) == (wait_list == NULL) && (wait_count > 0 || kind != RECORD_MARKER);
  for (uint i = 0; list_is_valid && i < wait_count; ++i) list_is_valid = is_live(family, wait_list[i]);
  if (!list_is_valid) return refuse(family, BAD_WAIT_LIST, CLK_INVALID_EVENT_WAIT_LIST);

  // One reference is the caller's, and one the command's.
  const Event event = result ? new_event(family, 2, 0) : NULL;
  if (event == NO_EVENT) return CLK_EVENT_ALLOCATION_FAILURE;
  const ulong bytes = sizeof(Record) + wait_count * sizeof(ulong) + body_bytes;
  global Record* record =
      ADD(queue->pending, bytes) + bytes <= queue->capacity ? append(box, kind, bytes, (ulong)queue) : NULL;
  if (!record) {
    ADD(queue->pending, -bytes);
    add_references(family, event, -2);
    return refuse(family, QUEUE_FULL, CLK_DEVICE_QUEUE_FULL);
  }
  record->event = (ulong)event;
  record->wait_count = wait_count;
  global ulong* next = (global ulong*)(record + 1);
  for (uint i = 0; i < wait_count; ++i) {
    add_references(family, wait_list[i], 1);
    *next++ = (ulong)wait_list[i];
  }
  if (result) *result = event;
  *body = next;
  return CLK_SUCCESS;
}

HELPER bool range_fits(private const Range* range, global const BlockLimits* limits) {
  if (range->dimensions - 1 > 2) return false;
  ulong items = 1, group_items = 1;
  for (uint d = 0; d < 3; ++d) {
    const ulong size = range->size[d], group_size = range->group_size[d];
    if (mul_hi(items, size) != 0 || range->offset[d] + size < size) return false;
    if ((group_size == 0) != (range->group_size[0] == 0) || group_size > limits->group_size) return false;
    if (limits->uniform_groups_only && group_size != 0 && size % group_size != 0) return false;
    items *= size;
    group_items *= group_size;
  }
  return group_items <= limits->group_size;
}

/// Where the `local` argument that follows `end` bytes starts, as abi::kMaxAlignment has it.
HELPER ulong local_offset(ulong end) { return (end + sizeof(long16) - 1) & -sizeof(long16); }

/// Lowering has replaced the block's kernel by its number. The literal starts with its own size.
#define BLOCK const void *block, const uint *literal
#define LOCALS uint local_count, private const ulong *local_sizes
#define TARGET Queue queue, int flags, private const Range *range

PER_ITEM int enqueue_block(global Outbox* box, Queue queue, private const Range* range, EVENTS, BLOCK, LOCALS) {
  Family family = box->family;
  global const BlockLimits* limits = family->blocks + (ulong)block;
  if (!range_fits(range, limits)) return refuse(family, BAD_RANGE, CLK_INVALID_NDRANGE);
  ulong local_bytes = limits->local_bytes, local_total = local_bytes;
  for (uint i = 0; i < local_count; ++i) {
    if (local_sizes[i] == 0) return refuse(family, BAD_LOCAL_SIZE, CLK_INVALID_ARG_SIZE);
    // A GPU has no room to spare for the gaps between them.
    local_total = add_sat(__claro_on_gpu() ? max(local_total, local_offset(local_total)) : local_total, local_sizes[i]);
  }
  if (local_total > family->local_bytes) return refuse(family, NO_LOCAL_MEMORY, CLK_OUT_OF_RESOURCES);

  const uint literal_bytes = *literal, literal_words = (literal_bytes + 7) / 8;
  global ulong* body;
  const int status = append_command(box, queue, RECORD_LAUNCH, wait_count, wait_list, result,
                                    sizeof(ChildLaunch) + (literal_words + 2 * local_count) * sizeof(ulong), &body);
  if (status != CLK_SUCCESS) return status;

  global ChildLaunch* launch = (global ChildLaunch*)body;
  for (uint d = 0; d < 3; ++d) {
    launch->offset[d] = range->offset[d];
    launch->size[d] = range->size[d];
    launch->group_size[d] = range->group_size[d];
  }
  global ulong* arguments = (global ulong*)(launch + 1);
  for (uint i = 0; i < literal_bytes / 8; ++i) arguments[i] = ((const ulong*)literal)[i];
  for (uint i = literal_bytes & -8; i < literal_bytes; ++i) ((global uchar*)arguments)[i] = ((const uchar*)literal)[i];
  for (uint i = 0; i < local_count; ++i) {
    arguments[literal_words + i] = local_offset(local_bytes);
    arguments[literal_words + local_count + i] = local_sizes[i];
    local_bytes = local_offset(local_bytes) + local_sizes[i];
  }
  launch->dimensions = range->dimensions;
  launch->block = (ulong)block;
  launch->local_bytes = local_bytes;
  return CLK_SUCCESS;
}

int __enqueue_kernel_events_varargs(TARGET, EVENTS, BLOCK, LOCALS) {
  return enqueue_block(outbox(), queue, range, wait_count, wait_list, result, block, literal, local_count, local_sizes);
}
int __enqueue_kernel_basic_events(TARGET, EVENTS, BLOCK) {
  return enqueue_block(outbox(), queue, range, wait_count, wait_list, result, block, literal, 0, NULL);
}
int __enqueue_kernel_varargs(TARGET, BLOCK, LOCALS) {
  return enqueue_block(outbox(), queue, range, 0, NULL, NULL, block, literal, local_count, local_sizes);
}
int __enqueue_kernel_basic(TARGET, BLOCK) {
  return enqueue_block(outbox(), queue, range, 0, NULL, NULL, block, literal, 0, NULL);
}

PER_ITEM int append_marker(global Outbox* box, Queue queue, EVENTS) {
  global ulong* body;
  return append_command(box, queue, RECORD_MARKER, wait_count, wait_list, result, 0, &body);
}

NAMED("_Z14enqueue_marker9ocl_queuejPU3AS4K12ocl_clkeventPU3AS4S0_", int, marker, Queue queue, EVENTS) {
  return append_marker(outbox(), queue, wait_count, wait_list, result);
}

/// An event gets at most one record of each kind, so the outbox can always keep room for them.
HELPER void append_once(global Outbox* box, uint kind, Event event, ulong mark, ulong operand) {
  if (__atomic_fetch_or(&slot_of(box->family, event)->marks, mark, __ATOMIC_RELAXED) & mark) return;
  global Record* record = append(box, kind, sizeof(Record), operand);
  if (!record) return;
  add_references(box->family, event, 1);
  record->event = (ulong)event;
}

PER_ITEM void append_status(global Outbox* box, Event event, int status) {
  if (is_live(box->family, event) && status <= CL_COMPLETE &&
      (LOAD(slot_of(box->family, event)->marks) & IS_USER_EVENT))
    append_once(box, RECORD_STATUS, event, STATUS_IS_SET, status);
}

PER_ITEM void capture_times(global Outbox* box, Event event, global ulong* times) {
  if (!is_live(box->family, event)) return;
  global EventSlot* slot = slot_of(box->family, event);
  if (LOAD(slot->status) > CL_COMPLETE) {
    append_once(box, RECORD_CAPTURE, event, IS_CAPTURED, (ulong)times);
  } else {
    times[0] = slot->run_nanoseconds;
    times[1] = slot->total_nanoseconds;
  }
}

NAMED("_Z21set_user_event_status12ocl_clkeventi", void, set_status, Event event, int status) {
  append_status(outbox(), event, status);
}
NAMED("_Z28capture_event_profiling_info12ocl_clkeventiPU3AS1v", void, capture, Event event, int name,
      global void* times) {
  if (name == CLK_PROFILING_COMMAND_EXEC_TIME) capture_times(outbox(), event, times);
}
NAMED("_Z17create_user_eventv", Event, user_event, void) { return new_event(outbox()->family, 1, IS_USER_EVENT); }
NAMED("_Z12retain_event12ocl_clkevent", void, retain, Event event) { add_references(outbox()->family, event, 1); }
NAMED("_Z13release_event12ocl_clkevent", void, release, Event event) { add_references(outbox()->family, event, -1); }
NAMED("_Z14is_valid_event12ocl_clkevent", bool, event_is_valid, Event event) {
  return is_live(outbox()->family, event);
}
NAMED("_Z17get_default_queuev", Queue, default_queue, void) { return outbox()->family->default_queue; }

Event __null_event(void) { return NO_EVENT; }
Queue __null_queue(void) { return NULL; }

// For == and !=.
ulong __bits_of_DeviceEvent(Event event) { return (ulong)event; }
ulong __bits_of_Queue(Queue queue) { return (ulong)queue; }

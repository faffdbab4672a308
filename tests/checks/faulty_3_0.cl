// As faulty.cl, with features that Oclgrind lacks.

#define ID get_global_id(0)
#define LID get_local_id(0)

typedef struct {
  global int* data;
} Holder;

global int counts[8], after_counts[8];

kernel void past_svm(global int* svm) {
  svm[ID + 1] = 1;  // out-of-bounds {"variable": "svm", "index": 64, "size": 64}
}

kernel void before_svm(global int* svm_middle) {
  svm_middle[(int)ID - 33] = 1;  // out-of-bounds {"index": -1, "count": 1}
}

kernel void stored_pointer(global Holder* holder) {
  holder->data[ID + 1] = 1;  // out-of-bounds {"variable": null, "index": 64, "size": 64}
}

kernel void past_usm(global int* usm) {
  usm[ID + 1] = 1;  // out-of-bounds {"variable": "usm", "index": 64, "size": 64}
}

kernel void after_free(global int* freed) {
  freed[ID] = 1;  // use-after-free {"variable": "freed", "index": 0, "count": 64}
}

kernel void stored_after_free(global Holder* stale_holder) {
  stale_holder->data[ID + 3] = 1;  // use-after-free {"variable": null, "index": 3, "count": 64}
}

kernel void stored_null(global Holder* holder) {
  holder[1].data[ID] = 1;  // null-pointer {"count": 64}
}

kernel void wild_pointer(global int* a) {
  a[ID] = *(global int*)(0xdeadbeef00000000 + ID);  // out-of-bounds {"index": null}
}

kernel void program_variable(global int* a) {
  if (ID <= 8) counts[ID] = after_counts[0];  // out-of-bounds {"variable": "counts", "index": 8, "size": 8}
}

int get(int* from, int at) {
  return from[at];  // out-of-bounds {"kernel": "generic_pointer", "variable": "tile", "index": 17}
}

kernel void generic_pointer(global int* a, global int* b, local int* tile) {
  tile[LID] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  a[ID] = get(ID % 2 ? (int*)tile : (int*)b, ID);
}

kernel void partial_reduction(global int* a) {
  if (LID != 3) a[ID] = work_group_reduce_add(1);  // barrier-divergence {"index": 15, "count": 4}
}

kernel void in_child(global int* a) {
  if (ID == 0)
    enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(65), ^{
      a[ID] = 1;  // out-of-bounds {"variable": "a", "index": 64, "work_item": [64]}
    });
}

kernel void local_of_child(global int* a) {
  if (ID == 0)
    enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(8, 8), ^(local void* room) {
      ((local int*)room)[LID] = 1;  // out-of-bounds {"index": 7, "size": 7}
    }, 28U);
}

kernel void columns(global int* a, int2 plane) {
  a[get_global_id(0) * 8 + get_global_id(1) + 1] = 1;  // out-of-bounds {"work_item": [7, 7], "group": [1, 0]}
}

kernel void unwritten_svm(global int* a, global int* coarse) {
  a[ID] = coarse[ID];  // global-unwritten {"variable": "coarse", "count": 64}
}

kernel void mapped_svm(global int* coarse_mapped) {
  coarse_mapped[ID] = 1;  // mapped {"variable": "coarse_mapped", "count": 64}
}

kernel void racing_variable(global int* a) {
  counts[1] = ID;  // global-race {"variable": "counts", "index": 1}
}

kernel void racing_stored_pointer(global Holder* holder) {
  holder->data[ID / 2] = ID;  // global-race {"variable": null}
}

kernel void unwritten_in_other_lane(global int* a) {
  int value;
  if (LID != 2) value = 1;
  a[ID] = sub_group_broadcast(value, 2);  // private-unwritten {"variable": "value", "count": 64}
}

#line 900 "pasted.cl"
kernel void after_line_directive(global int* a) {
  a[ID + 1] = 2;  // out-of-bounds {"file": "pasted.cl", "line": 901}
}

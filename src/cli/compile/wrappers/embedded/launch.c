#include "devices.c"

/* Builds and launches kernels, and hands shared memory back and forth. */

static cl_int claro_open_device_queue(claro_device* device, const claro_kernel* kernel) {
  cl_uint bytes = 0;
  cl_int code = CL_SUCCESS;
  if (device->device_queue) return code;
  clGetDeviceInfo(device->id, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, sizeof bytes, &bytes, NULL);
  if (!bytes)
    return claro_fail(CL_INVALID_OPERATION,
                      "kernel '%s' needs device-side enqueue, which the device '%s' lacks; "
                      "`claro run --device claro -- PROGRAM` provides one that has it",
                      kernel->name, device->name);
  const cl_queue_properties properties[] = {
      CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT,
      CL_QUEUE_SIZE, bytes, 0};
  device->device_queue = clCreateCommandQueueWithProperties(device->context, device->id, properties, &code);
  return claro_check(code, "clCreateCommandQueueWithProperties", "the default device queue");
}

static cl_int claro_explain_build(const claro_device* device, cl_int code, cl_program failed, const char* file) {
  size_t bytes = 0;
  clGetProgramBuildInfo(failed, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
  char* log = (char*)calloc(bytes + 1, 1);
  if (log) clGetProgramBuildInfo(failed, device->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
  claro_fail(code, "%s does not build for the device '%s':\n%s", file, device->name, log ? log : "");
  free(log);
  clReleaseProgram(failed);
  return code;
}

static cl_int claro_build(const claro_device* device, claro_program* program, cl_program* built) {
  const char* source = (const char*)program->source;
  cl_int code = CL_SUCCESS;
  cl_program made = NULL;
  if (*built) return code;
  if (device->is_claro)
    made = clCreateProgramWithBinary(device->context, 1, &device->id, &program->binary_bytes, &program->binary, NULL,
                                     &code);
  if (!made) made = clCreateProgramWithSource(device->context, 1, &source, &program->source_bytes, &code);
  if (claro_check(code, "clCreateProgramWithSource", program->file)) return code;
  code = clBuildProgram(made, 1, &device->id, program->options[device->is_version_3], NULL, NULL);
  if (code) return claro_explain_build(device, code, made, program->file);
  *built = made;
  return code;
}

/* One call of a kernel's function. */
typedef struct claro_call {
  claro_kernel* kernel;
  const claro_range* range;
  const claro_argument* arguments;
  unsigned argument_count;
  claro_device* device;
  cl_kernel created;
} claro_call;

static int claro_points_into(const claro_argument* argument, size_t block) {
  return argument->passing == claro_by_pointer &&
         (uintptr_t)argument->address - (uintptr_t)claro_state.blocks[block] < claro_state.block_bytes[block];
}

/* The first pointer that is not into a block; NULL if there is none. */
static const claro_argument* claro_find_ordinary(const claro_call* call) {
  for (unsigned index = 0; index < call->argument_count; ++index) {
    const claro_argument* argument = &call->arguments[index];
    size_t block = 0;
    if (argument->passing != claro_by_pointer || !argument->address) continue;
    while (block < claro_state.block_count && !claro_points_into(argument, block)) ++block;
    if (block == claro_state.block_count) return argument;
  }
  return NULL;
}

/* Nothing says how far ordinary memory extends, so it cannot be copied, and the call goes to a device that reaches it.
   That one reaches the blocks too, since the host has them between calls. */
static cl_int claro_place(claro_call* call) {
  const unsigned traits = call->kernel->traits;
  claro_device** const home = traits & claro_uses_no_variables ? NULL : &call->kernel->program->held->has_variables;
  const claro_argument* ordinary = claro_main->takes_any_pointer ? NULL : claro_find_ordinary(call);
  if (ordinary && !claro_spare->id) claro_choose(claro_spare, CL_DEVICE_SVM_FINE_GRAIN_SYSTEM);
  call->device = home && *home                                                      ? *home
                 : ordinary && claro_spare->id && (traits & claro_takes_no_objects) ? claro_spare
                                                                                    : claro_main;
  cl_int code = claro_open(call->device);
  if (!code && call->kernel->enqueues) code = claro_open_device_queue(call->device, call->kernel);
  if (code) return code;
  if (ordinary && call->device == claro_main)
    return claro_fail(CL_INVALID_ARG_VALUE,
                      "argument '%s' of kernel '%s' is ordinary memory, which the device '%s' "
                      "cannot reach; get it from claro_alloc",
                      ordinary->name, call->kernel->name, claro_main->name);
  if (call->device != claro_main && !(traits & claro_takes_no_objects))
    return claro_fail(CL_INVALID_ARG_VALUE,
                      "kernel '%s' has its images or pipes on the device '%s', but an earlier call with ordinary "
                      "memory put the variables of %s on '%s'; get that memory from claro_alloc",
                      call->kernel->name, claro_main->name, call->kernel->program->file, call->device->name);
  if (home) *home = call->device;
  return code;
}

static cl_int claro_prepare(claro_call* call) {
  claro_kernel* const kernel = call->kernel;
  claro_program* const program = kernel->program;
  cl_int code = claro_open(claro_main);
  if (!code) code = claro_hold(&program->held, &program->session);
  if (!code) code = claro_hold(&kernel->held, &kernel->session);
  if (!code) code = claro_place(call);
  if (code) return code;
  cl_program* const built = &program->held->programs[call->device - claro_devices];
  cl_kernel* const created = &kernel->held->kernels[call->device - claro_devices];
  code = claro_build(call->device, program, built);
  if (code) return code;
  if (!*created) *created = clCreateKernel(*built, kernel->name, &code);
  call->created = *created;
  return claro_check(code, "clCreateKernel", kernel->name);
}

static cl_int claro_pass(const claro_call* call, unsigned index) {
  const claro_argument* argument = &call->arguments[index];
  cl_int code = CL_SUCCESS;
  if (argument->passing == claro_by_value)
    code = clSetKernelArg(call->created, index, argument->bytes, argument->address);
  else if (argument->passing == claro_device_queue)
    code = clSetKernelArg(call->created, index, sizeof(cl_command_queue), &call->device->device_queue);
  else
    code = clSetKernelArgSVMPointer(call->created, index, argument->address);
  return claro_check(code, "clSetKernelArg", argument->name);
}

static cl_int claro_give_to_host(size_t block, cl_map_flags flags) {
  return claro_check(clEnqueueSVMMap(claro_main->queue, CL_TRUE, flags, claro_state.blocks[block],
                                     claro_state.block_bytes[block], 0, NULL, NULL),
                     "clEnqueueSVMMap", claro_main->name);
}

static cl_int claro_run(const claro_call* call) {
  const claro_kernel* kernel = call->kernel;
  const claro_range* range = call->range;
  const size_t* group = range->local_size[0]        ? range->local_size
                        : kernel->required_group[0] ? kernel->required_group
                                                    : NULL;
  cl_event done = NULL;
  cl_int outcome = CL_COMPLETE;
  fflush(stdout); /* a driver may write the kernel's output past the C library */
  const cl_int code = clEnqueueNDRangeKernel(call->device->queue, call->created, range->dimensions, range->offset,
                                             range->global_size, group, 0, NULL, &done);
  if (claro_check(code, "clEnqueueNDRangeKernel", kernel->name)) return code;
  clFinish(call->device->queue);
  clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof outcome, &outcome, NULL);
  clReleaseEvent(done);
  return claro_check(outcome, "the launch", kernel->name);
}

static int claro_may_reach(const claro_call* call, size_t block) {
  for (unsigned index = 0; index < call->argument_count; ++index)
    if (claro_points_into(&call->arguments[index], block)) return 1;
  return !(call->kernel->traits & claro_keeps_to_arguments);
}

/* Where memory is not shared all the time, the device has the blocks that a kernel may reach while it runs. */
static cl_int claro_run_with_blocks(const claro_call* call) {
  const size_t count = call->device->takes_any_pointer ? 0 : claro_state.block_count;
  if (count && !(call->kernel->traits & claro_keeps_to_arguments))
    clSetKernelExecInfo(call->created, CL_KERNEL_EXEC_INFO_SVM_PTRS, count * sizeof(void*), claro_state.blocks);
  cl_int code = CL_SUCCESS;
  size_t given = 0;
  while (given < count && !code) {
    if (claro_may_reach(call, given))
      code = claro_check(clEnqueueSVMUnmap(claro_main->queue, claro_state.blocks[given], 0, NULL, NULL),
                         "clEnqueueSVMUnmap", claro_main->name);
    if (!code) ++given;
  }
  if (!code) code = claro_run(call);
  for (size_t block = 0; block < given; ++block) {
    const cl_int mapped =
        claro_may_reach(call, block) ? claro_give_to_host(block, CL_MAP_READ | CL_MAP_WRITE) : CL_SUCCESS;
    if (!code) code = mapped;
  }
  return code;
}

CLARO_SHARED int claro_launch_v1(claro_kernel* kernel, const claro_range* range, const claro_argument* arguments,
                                 unsigned count) {
  claro_call call = {kernel, range, arguments, count, claro_main, NULL};
  claro_enter();
  cl_int code = claro_prepare(&call);
  for (unsigned index = 0; index < count && !code; ++index) code = claro_pass(&call, index);
  if (!code) code = claro_run_with_blocks(&call);
  claro_leave();
  return code;
}

static void* claro_add_block(size_t bytes) {
  const size_t count = claro_state.block_count;
  const cl_svm_mem_flags flags = CL_MEM_READ_WRITE | (claro_main->takes_any_pointer ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0);
  void** blocks = (void**)realloc(claro_state.blocks, (count + 1) * sizeof(void*));
  if (blocks) claro_state.blocks = blocks;
  size_t* sizes = (size_t*)realloc(claro_state.block_bytes, (count + 1) * sizeof(size_t));
  if (sizes) claro_state.block_bytes = sizes;
  void* memory = blocks && sizes ? clSVMAlloc(claro_main->context, flags, bytes, 0) : NULL;
  if (!memory) {
    claro_fail(CL_OUT_OF_RESOURCES, "the device '%s' cannot allocate %zu bytes", claro_main->name, bytes);
    return NULL;
  }
  blocks[count] = memory;
  sizes[count] = bytes;
  if (!claro_main->takes_any_pointer && claro_give_to_host(count, CL_MAP_WRITE_INVALIDATE_REGION)) {
    clSVMFree(claro_main->context, memory);
    return NULL;
  }
  ++claro_state.block_count;
  return memory;
}

CLARO_SHARED void* claro_alloc(size_t bytes) {
  claro_enter();
  void* memory = claro_open(claro_main) ? NULL : claro_add_block(bytes ? bytes : 1);
  claro_leave();
  return memory;
}

CLARO_SHARED void claro_free(void* memory) {
  size_t block = 0;
  if (!memory) return;
  claro_enter();
  while (block < claro_state.block_count && claro_state.blocks[block] != memory) ++block;
  if (block == claro_state.block_count) {
    claro_fail(CL_INVALID_VALUE, "claro_free: %p is not from claro_alloc, or was freed before", memory);
  } else {
    if (!claro_main->takes_any_pointer) clEnqueueSVMUnmap(claro_main->queue, memory, 0, NULL, NULL);
    clFinish(claro_main->queue);
    clSVMFree(claro_main->context, memory);
    const size_t last = --claro_state.block_count;
    claro_state.blocks[block] = claro_state.blocks[last];
    claro_state.block_bytes[block] = claro_state.block_bytes[last];
  }
  claro_leave();
}

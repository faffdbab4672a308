#include "launch.h"

/* Every generated source ends with this code, which is both C and C++. Its functions are weak, so the linker keeps
   one file's, and with them one file's state. */

#include <CL/cl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CLARO_SHARED __attribute__((weak))

enum { claro_message_bytes = 4096, claro_name_bytes = 256, claro_most_platforms = 32 };

static void claro_print(const char* message) { fprintf(stderr, "claro: %s\n", message); }

static pthread_mutex_t claro_lock = PTHREAD_MUTEX_INITIALIZER;
static void (*claro_handler)(const char*) = claro_print;
static __thread char claro_message[claro_message_bytes];

/* A kernel or a program to release at exit. The library that asked for it may be gone by then. */
typedef struct claro_held {
  struct claro_held* next;
  cl_kernel kernel;
  cl_program program;
} claro_held;

static struct {
  unsigned session; /* counts the openings: an exit handler may call a kernel after the device was closed */
  pid_t process;
  claro_held* held;
  cl_device_id device;
  char name[claro_name_bytes];
  int is_claro, is_version_3, takes_any_pointer;
  cl_context context;
  cl_command_queue queue, device_queue;
  void** blocks; /* from claro_alloc */
  size_t* block_bytes;
  size_t block_count;
} claro_state;

/* What the driver last told the context's callback, which may run on any thread. */
static pthread_mutex_t claro_reason_lock = PTHREAD_MUTEX_INITIALIZER;
static char claro_reason[claro_message_bytes];

static void CL_CALLBACK claro_hear(const char* text, const void* data, size_t size, void* user) {
  (void)data, (void)size, (void)user;
  pthread_mutex_lock(&claro_reason_lock);
  snprintf(claro_reason, sizeof claro_reason, "%s", text);
  pthread_mutex_unlock(&claro_reason_lock);
}

/* Keeps the first failure of a call. */
__attribute__((format(printf, 2, 3))) static cl_int claro_fail(cl_int code, const char* format, ...) {
  va_list values;
  va_start(values, format);
  if (!claro_message[0]) vsnprintf(claro_message, sizeof claro_message, format, values);
  va_end(values);
  return code;
}

static cl_int claro_check(cl_int code, const char* call, const char* subject) {
  if (code == CL_SUCCESS) return code;
  pthread_mutex_lock(&claro_reason_lock);
  if (claro_reason[0])
    claro_fail(code, "%s: %s", subject, claro_reason);
  else
    claro_fail(code, "%s: %s failed with OpenCL error %d; `claro run` explains it", subject, call, code);
  pthread_mutex_unlock(&claro_reason_lock);
  return code;
}

static void claro_enter(void) {
  pthread_mutex_lock(&claro_lock);
  claro_message[0] = '\0';
  claro_hear("", NULL, 0, NULL);
}

static void claro_leave(void) {
  void (*const handler)(const char*) = claro_handler;
  pthread_mutex_unlock(&claro_lock);
  if (claro_message[0] && handler) handler(claro_message);
}

/* Claro's device if there is one, or else a GPU, or else any; of those that can share memory with the host. */
static void claro_choose_device(void) {
  cl_platform_id platforms[claro_most_platforms];
  cl_uint count = 0;
  int best = 0;
  if (clGetPlatformIDs(claro_most_platforms, platforms, &count) != CL_SUCCESS) return;
  for (cl_uint index = 0; index < count && index < claro_most_platforms; ++index) {
    char name[claro_name_bytes] = "";
    cl_device_id device = NULL;
    cl_device_svm_capabilities sharing = 0;
    const int is_gpu = clGetDeviceIDs(platforms[index], CL_DEVICE_TYPE_GPU, 1, &device, NULL) == CL_SUCCESS;
    if (!is_gpu && clGetDeviceIDs(platforms[index], CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) continue;
    clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof sharing, &sharing, NULL);
    clGetPlatformInfo(platforms[index], CL_PLATFORM_NAME, sizeof name, name, NULL);
    const int is_claro = strcmp(name, "Claro") == 0, rank = 1 + is_gpu + 2 * is_claro;
    if (!sharing || rank <= best) continue;
    best = rank;
    claro_state.device = device;
    claro_state.is_claro = is_claro;
    claro_state.takes_any_pointer = (sharing & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0;
  }
}

static void claro_hold(cl_kernel kernel, cl_program program) {
  const claro_held entry = {claro_state.held, kernel, program};
  claro_held* held = (claro_held*)malloc(sizeof entry);
  if (!held) return;
  *held = entry;
  claro_state.held = held;
}

/* Leaves all as it is in a forked child, during another thread's launch, or while the program has memory to free. */
static void claro_close(void) {
  if (getpid() != claro_state.process || pthread_mutex_trylock(&claro_lock)) return;
  if (claro_state.queue && !claro_state.block_count) {
    while (claro_state.held) {
      claro_held* held = claro_state.held;
      claro_state.held = held->next;
      if (held->kernel) clReleaseKernel(held->kernel);
      if (held->program) clReleaseProgram(held->program);
      free(held);
    }
    if (claro_state.device_queue) clReleaseCommandQueue(claro_state.device_queue);
    clReleaseCommandQueue(claro_state.queue);
    clReleaseContext(claro_state.context);
    claro_state.queue = claro_state.device_queue = NULL;
    claro_state.context = NULL;
  }
  pthread_mutex_unlock(&claro_lock);
}

static cl_int claro_open(void) {
  char version[claro_name_bytes] = "";
  cl_int code = CL_SUCCESS;
  if (claro_state.queue) return code;
  if (!claro_state.device) claro_choose_device();
  if (!claro_state.device)
    return claro_fail(CL_DEVICE_NOT_FOUND,
                      "there is no OpenCL device with shared virtual memory; "
                      "`claro run --device claro -- PROGRAM` provides one");
  clGetDeviceInfo(claro_state.device, CL_DEVICE_NAME, sizeof claro_state.name, claro_state.name, NULL);
  clGetDeviceInfo(claro_state.device, CL_DEVICE_VERSION, sizeof version, version, NULL);
  claro_state.is_version_3 = strcmp(version, "OpenCL 3") >= 0;
  if (!claro_state.context)
    claro_state.context = clCreateContext(NULL, 1, &claro_state.device, claro_hear, NULL, &code);
  if (claro_check(code, "clCreateContext", claro_state.name)) return code;
  claro_state.queue = clCreateCommandQueueWithProperties(claro_state.context, claro_state.device, NULL, &code);
  if (!code && ++claro_state.session == 1) {
    claro_state.process = getpid();
    atexit(claro_close);
  }
  return claro_check(code, "clCreateCommandQueueWithProperties", claro_state.name);
}

static cl_int claro_open_device_queue(const claro_kernel* kernel) {
  cl_uint bytes = 0;
  cl_int code = CL_SUCCESS;
  if (claro_state.device_queue) return code;
  clGetDeviceInfo(claro_state.device, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, sizeof bytes, &bytes, NULL);
  if (!bytes)
    return claro_fail(CL_INVALID_OPERATION,
                      "kernel '%s' needs device-side enqueue, which the device '%s' lacks; "
                      "`claro run --device claro -- PROGRAM` provides one that has it",
                      kernel->name, claro_state.name);
  const cl_queue_properties properties[] = {
      CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT,
      CL_QUEUE_SIZE, bytes, 0};
  claro_state.device_queue =
      clCreateCommandQueueWithProperties(claro_state.context, claro_state.device, properties, &code);
  return claro_check(code, "clCreateCommandQueueWithProperties", "the default device queue");
}

static cl_int claro_explain_build(cl_int code, cl_program failed, const char* file) {
  size_t bytes = 0;
  clGetProgramBuildInfo(failed, claro_state.device, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
  char* log = (char*)calloc(bytes + 1, 1);
  if (log) clGetProgramBuildInfo(failed, claro_state.device, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
  claro_fail(code, "%s does not build for the device '%s':\n%s", file, claro_state.name, log ? log : "");
  free(log);
  clReleaseProgram(failed);
  return code;
}

static cl_int claro_build(claro_program* program) {
  const char* source = (const char*)program->source;
  cl_int code = CL_SUCCESS;
  cl_program made = NULL;
  if (program->session == claro_state.session) return code;
  if (claro_state.is_claro)
    made = clCreateProgramWithBinary(claro_state.context, 1, &claro_state.device, &program->binary_bytes,
                                     &program->binary, NULL, &code);
  if (!made) made = clCreateProgramWithSource(claro_state.context, 1, &source, &program->source_bytes, &code);
  if (claro_check(code, "clCreateProgramWithSource", program->file)) return code;
  code = clBuildProgram(made, 1, &claro_state.device, program->options[claro_state.is_version_3], NULL, NULL);
  if (code) return claro_explain_build(code, made, program->file);
  program->built = made;
  program->session = claro_state.session;
  claro_hold(NULL, made);
  return code;
}

static cl_int claro_prepare(claro_kernel* kernel) {
  cl_int code = claro_open();
  if (!code && kernel->enqueues) code = claro_open_device_queue(kernel);
  if (!code) code = claro_build(kernel->program);
  if (code || kernel->session == claro_state.session) return code;
  kernel->created = clCreateKernel(kernel->program->built, kernel->name, &code);
  if (claro_check(code, "clCreateKernel", kernel->name)) return code;
  kernel->session = claro_state.session;
  claro_hold(kernel->created, NULL);
  return code;
}

static int claro_is_shared(const void* pointer) {
  if (!pointer || claro_state.takes_any_pointer) return 1;
  for (size_t index = 0; index < claro_state.block_count; ++index)
    if ((uintptr_t)pointer - (uintptr_t)claro_state.blocks[index] < claro_state.block_bytes[index]) return 1;
  return 0;
}

static cl_int claro_pass(const claro_kernel* kernel, unsigned index, const claro_argument* argument) {
  cl_int code = CL_SUCCESS;
  if (argument->passing == claro_by_value)
    code = clSetKernelArg(kernel->created, index, argument->bytes, argument->address);
  else if (argument->passing == claro_device_queue)
    code = clSetKernelArg(kernel->created, index, sizeof(cl_command_queue), &claro_state.device_queue);
  else if (claro_is_shared(argument->address))
    code = clSetKernelArgSVMPointer(kernel->created, index, argument->address);
  else
    return claro_fail(CL_INVALID_ARG_VALUE,
                      "argument '%s' of kernel '%s' is ordinary memory, which the device '%s' "
                      "cannot reach; get it from claro_alloc",
                      argument->name, kernel->name, claro_state.name);
  return claro_check(code, "clSetKernelArg", argument->name);
}

static cl_int claro_give_to_host(size_t block) {
  return claro_check(clEnqueueSVMMap(claro_state.queue, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, claro_state.blocks[block],
                                     claro_state.block_bytes[block], 0, NULL, NULL),
                     "clEnqueueSVMMap", claro_state.name);
}

static cl_int claro_run(const claro_kernel* kernel, const claro_range* range) {
  const size_t* group = range->local_size[0]        ? range->local_size
                        : kernel->required_group[0] ? kernel->required_group
                                                    : NULL;
  cl_event done = NULL;
  cl_int outcome = CL_COMPLETE;
  fflush(stdout); /* a driver may write the kernel's output past the C library */
  const cl_int code = clEnqueueNDRangeKernel(claro_state.queue, kernel->created, range->dimensions, range->offset,
                                             range->global_size, group, 0, NULL, &done);
  if (claro_check(code, "clEnqueueNDRangeKernel", kernel->name)) return code;
  clFinish(claro_state.queue);
  clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof outcome, &outcome, NULL);
  clReleaseEvent(done);
  return claro_check(outcome, "the launch", kernel->name);
}

/* Where memory is not shared all the time, the device has every block while a kernel runs: any may point to another. */
static cl_int claro_run_with_blocks(const claro_kernel* kernel, const claro_range* range) {
  const size_t count = claro_state.takes_any_pointer ? 0 : claro_state.block_count;
  if (count)
    clSetKernelExecInfo(kernel->created, CL_KERNEL_EXEC_INFO_SVM_PTRS, count * sizeof(void*), claro_state.blocks);
  for (size_t block = 0; block < count; ++block)
    clEnqueueSVMUnmap(claro_state.queue, claro_state.blocks[block], 0, NULL, NULL);
  cl_int code = claro_run(kernel, range);
  for (size_t block = 0; block < count; ++block) {
    const cl_int mapped = claro_give_to_host(block);
    if (!code) code = mapped;
  }
  return code;
}

CLARO_SHARED int claro_launch_v1(claro_kernel* kernel, const claro_range* range, const claro_argument* arguments,
                                 unsigned count) {
  claro_enter();
  cl_int code = claro_prepare(kernel);
  for (unsigned index = 0; index < count && !code; ++index) code = claro_pass(kernel, index, &arguments[index]);
  if (!code) code = claro_run_with_blocks(kernel, range);
  claro_leave();
  return code;
}

static void* claro_add_block(size_t bytes) {
  const size_t count = claro_state.block_count;
  const cl_svm_mem_flags flags = CL_MEM_READ_WRITE | (claro_state.takes_any_pointer ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0);
  void** blocks = (void**)realloc(claro_state.blocks, (count + 1) * sizeof(void*));
  if (blocks) claro_state.blocks = blocks;
  size_t* sizes = (size_t*)realloc(claro_state.block_bytes, (count + 1) * sizeof(size_t));
  if (sizes) claro_state.block_bytes = sizes;
  void* memory = blocks && sizes ? clSVMAlloc(claro_state.context, flags, bytes, 0) : NULL;
  if (!memory) {
    claro_fail(CL_OUT_OF_RESOURCES, "the device '%s' cannot allocate %zu bytes", claro_state.name, bytes);
    return NULL;
  }
  blocks[count] = memory;
  sizes[count] = bytes;
  if (!claro_state.takes_any_pointer && claro_give_to_host(count)) {
    clSVMFree(claro_state.context, memory);
    return NULL;
  }
  ++claro_state.block_count;
  return memory;
}

CLARO_SHARED void* claro_alloc(size_t bytes) {
  claro_enter();
  void* memory = claro_open() ? NULL : claro_add_block(bytes ? bytes : 1);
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
    if (!claro_state.takes_any_pointer) clEnqueueSVMUnmap(claro_state.queue, memory, 0, NULL, NULL);
    clFinish(claro_state.queue);
    clSVMFree(claro_state.context, memory);
    const size_t last = --claro_state.block_count;
    claro_state.blocks[block] = claro_state.blocks[last];
    claro_state.block_bytes[block] = claro_state.block_bytes[last];
  }
  claro_leave();
}

CLARO_SHARED claro_pipe claro_create_pipe(uint32_t packet_bytes, uint32_t packets) {
  claro_enter();
  cl_int code = claro_open();
  claro_pipe made = code ? NULL : clCreatePipe(claro_state.context, 0, packet_bytes, packets, NULL, &code);
  claro_check(code, "clCreatePipe", "claro_create_pipe");
  claro_leave();
  return made;
}

CLARO_SHARED void claro_free_pipe(claro_pipe handle) {
  if (handle) clReleaseMemObject(handle);
}

CLARO_SHARED claro_image claro_create_image(const cl_image_format* format, const cl_image_desc* shape,
                                            const void* pixels) {
  claro_enter();
  cl_int code = claro_open();
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (pixels ? CL_MEM_COPY_HOST_PTR : 0);
  claro_image made = code ? NULL : clCreateImage(claro_state.context, flags, format, shape, (void*)pixels, &code);
  claro_check(code, "clCreateImage", "claro_create_image");
  claro_leave();
  return made;
}

CLARO_SHARED claro_sampler claro_create_sampler(bool normalized, uint32_t addressing, uint32_t filter) {
  const cl_sampler_properties modes[] = {
      CL_SAMPLER_NORMALIZED_COORDS, normalized, CL_SAMPLER_ADDRESSING_MODE, addressing, CL_SAMPLER_FILTER_MODE, filter, 0};
  claro_enter();
  cl_int code = claro_open();
  claro_sampler made = code ? NULL : clCreateSamplerWithProperties(claro_state.context, modes, &code);
  claro_check(code, "clCreateSamplerWithProperties", "claro_create_sampler");
  claro_leave();
  return made;
}

CLARO_SHARED void claro_free_image(claro_image image) {
  if (image) clReleaseMemObject(image);
}

CLARO_SHARED void claro_free_sampler(claro_sampler sampler) {
  if (sampler) clReleaseSampler(sampler);
}

static int claro_copy_image(claro_image image, void* pixels, bool reads) {
  /* An image reports 0 for each axis that it lacks. */
  const cl_image_info axes[] = {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH, CL_IMAGE_ARRAY_SIZE};
  const size_t origin[] = {0, 0, 0};
  size_t region[] = {1, 1, 1}, found = 0;
  claro_enter();
  cl_int code = claro_open();
  for (size_t axis = 0; axis < 4 && found < 3 && !code; ++axis) {
    size_t size = 0;
    code = clGetImageInfo(image, axes[axis], sizeof size, &size, NULL);
    if (size) region[found++] = size;
  }
  if (!code)
    code = reads ? clEnqueueReadImage(claro_state.queue, image, CL_TRUE, origin, region, 0, 0, pixels, 0, NULL, NULL)
                 : clEnqueueWriteImage(claro_state.queue, image, CL_TRUE, origin, region, 0, 0, pixels, 0, NULL, NULL);
  claro_check(code, "the copy", reads ? "claro_read_image" : "claro_write_image");
  claro_leave();
  return code;
}

CLARO_SHARED int claro_read_image(claro_image image, void* pixels) { return claro_copy_image(image, pixels, true); }

CLARO_SHARED int claro_write_image(claro_image image, const void* pixels) {
  return claro_copy_image(image, (void*)pixels, false);
}

CLARO_SHARED const char* claro_error(void) { return claro_message; }

CLARO_SHARED void claro_on_error(void (*handler)(const char* message)) {
  pthread_mutex_lock(&claro_lock);
  claro_handler = handler;
  pthread_mutex_unlock(&claro_lock);
}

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

typedef struct claro_device {
  cl_device_id id;
  char name[claro_name_bytes];
  int is_claro, is_version_3, takes_any_pointer;
  cl_context context;
  cl_command_queue queue, device_queue;
} claro_device;

/* The second is for calls with ordinary memory, where the main one cannot reach that. */
enum { claro_device_count = 2 };
static claro_device claro_devices[claro_device_count];
static claro_device *const claro_main = &claro_devices[0], *const claro_spare = &claro_devices[1];

/* A kernel or a program on each device, to release at exit. The library that asked for it may be gone by then. */
typedef struct claro_held {
  struct claro_held* next;
  cl_kernel kernels[claro_device_count];
  cl_program programs[claro_device_count];
  claro_device* has_variables; /* where a kernel first used the program's */
} claro_held;

static struct {
  unsigned session; /* counts the openings: an exit handler may call a kernel after the devices were closed */
  pid_t process;
  claro_held* held;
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

/* Claro's device if there is one, or else a GPU, or else any; of those that can share memory in a `needed` way. */
static void claro_choose(claro_device* chosen, cl_device_svm_capabilities needed) {
  cl_platform_id platforms[claro_most_platforms];
  cl_uint count = 0;
  int best = 0;
  if (clGetPlatformIDs(claro_most_platforms, platforms, &count) != CL_SUCCESS) return;
  for (cl_uint index = 0; index < count && index < claro_most_platforms; ++index) {
    char name[claro_name_bytes] = "";
    clGetPlatformInfo(platforms[index], CL_PLATFORM_NAME, sizeof name, name, NULL);
    const int is_claro = strcmp(name, "Claro") == 0;
    const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_ALL};
    for (size_t type = 0; type < sizeof types / sizeof *types; ++type) {
      const int rank = 1 + (types[type] == CL_DEVICE_TYPE_GPU) + 2 * is_claro;
      cl_device_id id = NULL;
      cl_device_svm_capabilities sharing = 0;
      if (rank <= best || clGetDeviceIDs(platforms[index], types[type], 1, &id, NULL) != CL_SUCCESS) continue;
      clGetDeviceInfo(id, CL_DEVICE_SVM_CAPABILITIES, sizeof sharing, &sharing, NULL);
      if (!(sharing & needed)) continue;
      best = rank;
      chosen->id = id;
      chosen->is_claro = is_claro;
      chosen->takes_any_pointer = (sharing & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0;
    }
  }
}

/* Gives `*held` a record for this session, unless `*session` says that it has one. */
static cl_int claro_hold(claro_held** held, unsigned* session) {
  if (*session == claro_state.session) return CL_SUCCESS;
  *held = (claro_held*)calloc(1, sizeof **held);
  if (!*held) return claro_fail(CL_OUT_OF_HOST_MEMORY, "out of memory");
  (*held)->next = claro_state.held;
  claro_state.held = *held;
  *session = claro_state.session;
  return CL_SUCCESS;
}

static void claro_release_all(void) {
  while (claro_state.held) {
    claro_held* held = claro_state.held;
    claro_state.held = held->next;
    for (int index = 0; index < claro_device_count; ++index) {
      if (held->kernels[index]) clReleaseKernel(held->kernels[index]);
      if (held->programs[index]) clReleaseProgram(held->programs[index]);
    }
    free(held);
  }
  for (claro_device* device = claro_devices; device < claro_devices + claro_device_count; ++device) {
    if (device->device_queue) clReleaseCommandQueue(device->device_queue);
    if (device->queue) clReleaseCommandQueue(device->queue);
    if (device->context) clReleaseContext(device->context);
    device->queue = device->device_queue = NULL;
    device->context = NULL;
  }
}

/* Leaves all as it is in a forked child, during another thread's launch, or while the program has memory to free. */
static void claro_close(void) {
  if (getpid() != claro_state.process || pthread_mutex_trylock(&claro_lock)) return;
  if (!claro_state.block_count) claro_release_all();
  pthread_mutex_unlock(&claro_lock);
}

static cl_int claro_open(claro_device* device) {
  char version[claro_name_bytes] = "";
  cl_int code = CL_SUCCESS;
  if (device->queue) return code;
  if (!device->id) claro_choose(device, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
  if (!device->id)
    return claro_fail(CL_DEVICE_NOT_FOUND,
                      "there is no OpenCL device with shared virtual memory; "
                      "`claro run --device claro -- PROGRAM` provides one");
  clGetDeviceInfo(device->id, CL_DEVICE_NAME, sizeof device->name, device->name, NULL);
  clGetDeviceInfo(device->id, CL_DEVICE_VERSION, sizeof version, version, NULL);
  device->is_version_3 = strcmp(version, "OpenCL 3") >= 0;
  if (!device->context) device->context = clCreateContext(NULL, 1, &device->id, claro_hear, NULL, &code);
  if (claro_check(code, "clCreateContext", device->name)) return code;
  device->queue = clCreateCommandQueueWithProperties(device->context, device->id, NULL, &code);
  if (!code && device == claro_main && ++claro_state.session == 1) {
    claro_state.process = getpid();
    atexit(claro_close);
  }
  return claro_check(code, "clCreateCommandQueueWithProperties", device->name);
}

CLARO_SHARED const char* claro_error(void) { return claro_message; }

CLARO_SHARED void claro_on_error(void (*handler)(const char* message)) {
  pthread_mutex_lock(&claro_lock);
  claro_handler = handler;
  pthread_mutex_unlock(&claro_lock);
}

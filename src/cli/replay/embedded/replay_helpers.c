/* Build:  cc FILE.c -lOpenCL
   Run:    ./a.out [PART OF THE NAME OF A PLATFORM OR DEVICE]
   The status is 0 if the results are as expected, 1 if they are not, and 2 if a call fails. The launch is in main. */

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HELPER __attribute__((unused)) static
#define CHECK(call) check(call, #call, __LINE__)

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue, device_queue;
static cl_int status;
static char* results; /* of the last download */

HELPER void check(cl_int code, const char* call, int line) {
  if (code == CL_SUCCESS) return;
  fprintf(stderr, "line %d: %s is %d\n", line, call, code);
  exit(2);
}

/* Without a wish: the device that the launch was captured on, or else the first. */
HELPER void open_device(const char* wish, const char* usual_platform, const char* usual_device) {
  cl_platform_id platforms[32];
  cl_uint platform_count = 0;
  char chosen[2100] = "", version[1024] = "";
  CHECK(clGetPlatformIDs(32, platforms, &platform_count));
  for (cl_uint p = 0; p < platform_count && p < 32; ++p) {
    cl_device_id devices[32];
    cl_uint count = 0;
    if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 32, devices, &count) != CL_SUCCESS) continue;
    for (cl_uint d = 0; d < count && d < 32; ++d) {
      char platform_name[1024] = "", name[1024] = "";
      clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof name, platform_name, NULL);
      clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name, name, NULL);
      const int is_usual = strcmp(platform_name, usual_platform) == 0 && strcmp(name, usual_device) == 0;
      if (wish ? device || (!strstr(platform_name, wish) && !strstr(name, wish)) : device && !is_usual) continue;
      platform = platforms[p], device = devices[d];
      snprintf(chosen, sizeof chosen, "%s (%s)", name, platform_name);
    }
  }
  CHECK(device ? CL_SUCCESS : CL_DEVICE_NOT_FOUND);
  clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version, version, NULL);
  printf("running on %s, driver %s\n", chosen, version);
  fflush(stdout);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  CHECK(status);
  queue = clCreateCommandQueue(context, device, 0, &status);
  CHECK(status);
}

HELPER void open_device_queue(void) {
  cl_uint bytes = 0;
  CHECK(clGetDeviceInfo(device, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, sizeof bytes, &bytes, NULL));
  const cl_queue_properties properties[] = {
      CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT,
      CL_QUEUE_SIZE, bytes, 0};
  device_queue = clCreateCommandQueueWithProperties(context, device, properties, &status);
  CHECK(status);
}

HELPER cl_program from_source(const char* text, size_t size) {
  cl_program program = clCreateProgramWithSource(context, 1, &text, &size, &status);
  CHECK(status);
  return program;
}

HELPER cl_program from_il(const char* text, size_t size) {
  cl_program program = clCreateProgramWithIL(context, text, size, &status);
  CHECK(status);
  return program;
}

HELPER cl_program from_binary(const char* text, size_t size) {
  const unsigned char* bytes = (const unsigned char*)text;
  cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &bytes, NULL, &status);
  CHECK(status);
  return program;
}

HELPER void check_build(cl_program program) {
  size_t size = 0;
  if (status != CL_SUCCESS && program) clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  char* text = calloc(size + 1, 1);
  if (size != 0) clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, text, NULL);
  fputs(text, stderr);
  free(text);
  CHECK(status);
}

/* The second options are for a compiler that refuses the first. */
HELPER void build(cl_program program, const char* options, const char* portable) {
  status = clBuildProgram(program, 1, &device, options, NULL, NULL);
  if (status != CL_SUCCESS) status = clBuildProgram(program, 1, &device, portable, NULL, NULL);
  check_build(program);
}

HELPER void compile(cl_program program, const char* options, const char* portable) {
  status = clCompileProgram(program, 1, &device, options, 0, NULL, NULL, NULL, NULL);
  if (status != CL_SUCCESS) status = clCompileProgram(program, 1, &device, portable, 0, NULL, NULL, NULL, NULL);
  check_build(program);
}

HELPER cl_program link_units(const cl_program* units, cl_uint count, const char* options) {
  cl_program program = clLinkProgram(context, 1, &device, options, count, units, NULL, NULL, &status);
  check_build(program);
  return program;
}

struct memory { /* NOLINT(readability-identifier-naming) */
  size_t bytes;
  cl_mem object;
  size_t region[3]; /* of an image */
  char* pointer;    /* of an allocation */
  int is_usm;
};

HELPER struct memory buffer(cl_mem_flags flags, size_t bytes) {
  const struct memory made = {.bytes = bytes, .object = clCreateBuffer(context, flags, bytes, NULL, &status)};
  CHECK(status);
  return made;
}

HELPER struct memory sub_buffer(cl_mem parent, cl_mem_flags flags, size_t origin, size_t bytes) {
  const cl_buffer_region region = {origin, bytes};
  struct memory made = {.bytes = bytes};
  made.object = clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
  CHECK(status);
  return made;
}

/* `sizes` are the width, height, depth, layers and row pitch. */
HELPER struct memory image(cl_mem_flags flags, cl_channel_order order, cl_channel_type channel, cl_mem_object_type type,
                           const size_t* sizes, cl_mem parent, const size_t* region, size_t bytes) {
  const cl_image_format format = {order, channel};
  cl_image_desc shape = {type, sizes[0], sizes[1], sizes[2], sizes[3], sizes[4], 0, 0, 0, {parent}};
  struct memory made = {.bytes = bytes, .region = {region[0], region[1], region[2]}};
  made.object = clCreateImage(context, flags, &format, &shape, NULL, &status);
  CHECK(status);
  return made;
}

HELPER void* extension(const char* name) { return clGetExtensionFunctionAddressForPlatform(platform, name); }

/* By that function of Intel's unified shared memory if the platform has it, or else SVM. */
HELPER struct memory allocation(const char* usm_function, size_t bytes) {
  typedef void* (*OnHost)(cl_context, const cl_ulong*, size_t, cl_uint, cl_int*);
  typedef void* (*OnDevice)(cl_context, cl_device_id, const cl_ulong*, size_t, cl_uint, cl_int*);
  void* function = usm_function ? extension(usm_function) : NULL;
  struct memory made = {.bytes = bytes};
  if (function && strstr(usm_function, "Host"))
    made.pointer = ((OnHost)function)(context, NULL, bytes, 0, NULL);
  else if (function)
    made.pointer = ((OnDevice)function)(context, device, NULL, bytes, 0, NULL);
  made.is_usm = made.pointer != NULL;
  if (!made.is_usm) made.pointer = clSVMAlloc(context, CL_MEM_READ_WRITE, bytes, 0);
  CHECK(made.pointer ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return made;
}

HELPER void copy_allocation(struct memory memory, void* to, const void* from) {
  typedef cl_int (*Copy)(cl_command_queue, cl_bool, void*, const void*, size_t, cl_uint, const cl_event*, cl_event*);
  const Copy copy = memory.is_usm ? (Copy)extension("clEnqueueMemcpyINTEL") : clEnqueueSVMMemcpy;
  CHECK(copy(queue, CL_TRUE, to, from, memory.bytes, 0, NULL, NULL));
}

HELPER void upload(struct memory memory, const char* from) {
  const size_t origin[3] = {0, 0, 0};
  if (memory.pointer)
    copy_allocation(memory, memory.pointer, from);
  else if (memory.region[0] != 0)
    CHECK(clEnqueueWriteImage(queue, memory.object, CL_TRUE, origin, memory.region, 0, 0, from, 0, NULL, NULL));
  else
    CHECK(clEnqueueWriteBuffer(queue, memory.object, CL_TRUE, 0, memory.bytes, from, 0, NULL, NULL));
}

HELPER void download(struct memory memory) {
  const size_t origin[3] = {0, 0, 0};
  free(results);
  results = malloc(memory.bytes);
  CHECK(results ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY);
  if (memory.pointer)
    copy_allocation(memory, results, memory.pointer);
  else if (memory.region[0] != 0)
    CHECK(clEnqueueReadImage(queue, memory.object, CL_TRUE, origin, memory.region, 0, 0, results, 0, NULL, NULL));
  else
    CHECK(clEnqueueReadBuffer(queue, memory.object, CL_TRUE, 0, memory.bytes, results, 0, NULL, NULL));
}

HELPER void set_memory(cl_kernel kernel, cl_uint index, struct memory memory, size_t offset) {
  typedef cl_int (*Set)(cl_kernel, cl_uint, const void*);
  const Set set = memory.is_usm ? (Set)extension("clSetKernelArgMemPointerINTEL") : clSetKernelArgSVMPointer;
  if (memory.pointer)
    CHECK(set(kernel, index, memory.pointer + offset));
  else
    CHECK(clSetKernelArg(kernel, index, sizeof(cl_mem), &memory.object));
}

HELPER void set_sampler(cl_kernel kernel, cl_uint index, cl_bool normalized, cl_addressing_mode addressing,
                        cl_filter_mode filter) {
  cl_sampler sampler = clCreateSampler(context, normalized, addressing, filter, &status);
  CHECK(status);
  CHECK(clSetKernelArg(kernel, index, sizeof(cl_sampler), &sampler));
}

/* In each element of an argument, `count` numbers of `size` bytes at `offset`. Their kind is 'i', 'u' or 'f'. */
struct numbers { /* NOLINT(readability-identifier-naming) */
  const char *argument, *member;
  char kind;
  size_t size, count, offset, element_bytes, start, bytes;
  long long first_index;
};

HELPER long double number_at(const char* bytes, struct numbers numbers) {
  union {
    uint64_t bits;
    float single;
    double wide;
  } number = {0};
  memcpy(&number, bytes, numbers.size);
  const size_t unused = 64 - 8 * numbers.size;
  if (numbers.kind == 'u') return number.bits;
  if (numbers.kind == 'i') return (int64_t)(number.bits << unused) >> unused;
  if (numbers.size > 2) return numbers.size == 4 ? number.single : number.wide;
  const unsigned exponent = number.bits >> 10 & 31, fraction = number.bits & 1023;
  long double half = exponent == 0 ? fraction * 0x1p-24 : (1024 + fraction) * 0x1p-25 * (1U << exponent);
  if (exponent == 31) half = fraction == 0 ? INFINITY : NAN;
  return number.bits >> 15 ? -half : half;
}

HELPER long double magnitude(long double value) { return value < 0 ? -value : value; }

/* Counts the results that are further from `expected` than all three bounds allow, and prints the first few. */
HELPER size_t compare(const char* expected, struct numbers numbers, double relative, double absolute,
                      double of_largest) {
  long double largest = 0;
  size_t wrong = 0;
  for (int is_judging = 0; is_judging < 2; ++is_judging)
    for (size_t element = 0; element * numbers.element_bytes < numbers.bytes; ++element)
      for (size_t lane = 0; lane < numbers.count; ++lane) {
        const size_t at = element * numbers.element_bytes + numbers.offset + lane * numbers.size;
        if (at + numbers.size > numbers.bytes) break;
        const long double wanted = number_at(expected + numbers.start + at, numbers);
        const long double got = number_at(results + numbers.start + at, numbers), gap = magnitude(got - wanted);
        if (isfinite(wanted) && magnitude(wanted) > largest) largest = magnitude(wanted);
        if (!is_judging || got == wanted || (isnan(got) && isnan(wanted))) continue;
        if (isfinite(gap) && (gap <= relative * magnitude(wanted) || gap <= absolute || gap <= of_largest * largest))
          continue;
        if (++wrong > 5) continue;
        const int digits = numbers.kind != 'f' ? 20 : numbers.size == 8 ? 17 : 9;
        printf("%s[%lld]%s", numbers.argument, numbers.first_index + (long long)element, numbers.member);
        if (numbers.count > 1) printf("[%zu]", lane);
        printf(" is %.*Lg, and should be %.*Lg\n", digits, got, digits, wanted);
      }
  return wrong;
}

// Makes each kind of mistake that `oclgrind --check-api` reports, one on a line, and prints that line's number first.

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>

#define WRONG(call) (fprintf(stderr, "mistake %d\n", __LINE__), (void)(call), fprintf(stderr, "done\n"))
#define ALONE 0, NULL, NULL
#define PART_OF(whole, origin, size) \
  clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){origin, size}, &status)

static const char* source =
    "kernel void k(global int* a, int n) { a[0] = n; }"
    "kernel void scratch(local int* tile) {}"
    "kernel __attribute__((reqd_work_group_size(4, 1, 1))) void four(void) {}";
static const cl_image_format rgba = {CL_RGBA, CL_UNORM_INT8}, reals = {CL_RGBA, CL_FLOAT};
static const cl_image_desc square = {CL_MEM_OBJECT_IMAGE2D, 8, 8};
static const size_t zero[3], box[] = {4, 4, 1}, tall[] = {4, 400, 1}, flat[] = {4, 0, 1};

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_mem buffer, image;
static cl_int status;
static _Alignas(128) char host[1 << 16];

static void CL_CALLBACK on_event(cl_event event, cl_int state, void* data) {}
static void CL_CALLBACK native(void* arguments) {}
static cl_mem buffer_with(cl_mem_flags flags) { return clCreateBuffer(context, flags, 256, NULL, NULL); }

static void contexts_and_queues(void) {
  WRONG(clGetPlatformInfo(platform, 1, 64, host, NULL));
  WRONG(clGetPlatformInfo(platform, CL_PLATFORM_NAME, 1, host, NULL));
  WRONG(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, (cl_device_id*)host, NULL));
  WRONG(clGetDeviceInfo(device, 1, 64, host, NULL));
  WRONG(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, 4, host, NULL));
  WRONG(clCreateContext(NULL, 0, &device, NULL, NULL, &status));
  WRONG(clCreateContext(NULL, 1, &device, NULL, host, &status));
  WRONG(clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, host, &status));
  WRONG(clGetContextInfo(context, CL_CONTEXT_DEVICES, 1, host, NULL));
  WRONG(clSetContextDestructorCallback(context, NULL, NULL));
  WRONG(clCreateCommandQueue(context, NULL, 0, &status));
  WRONG(clCreateCommandQueueWithProperties(context, device, (cl_queue_properties[]){1, 1, 0}, &status));
  WRONG(clGetCommandQueueInfo(queue, CL_QUEUE_SIZE, 4, host, NULL));
}

static void making_memory(void) {
  const cl_mem_properties unknown[] = {1, 1, 0};
  WRONG(clCreateBuffer(context, 0, 0, NULL, &status));
  WRONG(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4, NULL, &status));
  WRONG(clCreateBuffer(context, 0, 4, host, &status));
  WRONG(clCreateBuffer(context, CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, 4, host, &status));
  WRONG(clCreateBuffer(context, 0, (size_t)1 << 60, NULL, &status));
  WRONG(clCreateBufferWithProperties(context, unknown, 0, 4, NULL, &status));
  WRONG(PART_OF(PART_OF(buffer, 0, 128), 0, 4));
  WRONG(PART_OF(buffer, 128, 256));
  WRONG(PART_OF(buffer, 0, 0));
  WRONG(clCreateSubBuffer(buffer, 0, 1, zero, &status));
  WRONG(clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, NULL, &status));
  WRONG(clCreateImage(context, 0, NULL, &square, NULL, &status));
  WRONG(clCreateImage(context, 0, &rgba, NULL, NULL, &status));
  WRONG(clCreateImage(context, 0, &(cl_image_format){1, 1}, &square, NULL, &status));
  WRONG(clCreateImage(context, 0, &rgba, &(cl_image_desc){CL_MEM_OBJECT_IMAGE1D_BUFFER, 8}, NULL, &status));
  WRONG(clGetSupportedImageFormats(context, 0, CL_MEM_OBJECT_IMAGE2D, 0, (cl_image_format*)host, NULL));
  WRONG(clGetMemObjectInfo(buffer, CL_MEM_SIZE, 4, host, NULL));
  WRONG(clGetImageInfo(image, CL_IMAGE_WIDTH, 4, host, NULL));
  WRONG(clSetMemObjectDestructorCallback(buffer, NULL, NULL));
  WRONG(clCreateSampler(context, CL_TRUE, 1, CL_FILTER_NEAREST, &status));
  WRONG(clCreateSampler(context, CL_TRUE, CL_ADDRESS_NONE, 1, &status));
  WRONG(clCreateSamplerWithProperties(context, unknown, &status));
}

static void transfers(void) {
  cl_mem hidden = buffer_with(CL_MEM_HOST_NO_ACCESS), other = buffer_with(0);
  WRONG(clEnqueueReadBuffer(queue, NULL, CL_TRUE, 0, 4, host, ALONE));
  WRONG(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, NULL, ALONE));
  WRONG(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 4, 256, host, ALONE));
  WRONG(clEnqueueReadBuffer(queue, hidden, CL_TRUE, 0, 4, host, ALONE));
  WRONG(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4, NULL, ALONE));
  WRONG(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 4, 256, host, ALONE));
  WRONG(clEnqueueWriteBuffer(queue, hidden, CL_TRUE, 0, 4, host, ALONE));
  WRONG(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, zero, zero, tall, 0, 0, 0, 0, host, ALONE));
  WRONG(clEnqueueReadBufferRect(queue, hidden, CL_TRUE, zero, zero, box, 0, 0, 0, 0, host, ALONE));
  WRONG(clEnqueueWriteBufferRect(queue, buffer, CL_TRUE, zero, zero, tall, 0, 0, 0, 0, host, ALONE));
  WRONG(clEnqueueWriteBufferRect(queue, hidden, CL_TRUE, zero, zero, box, 0, 0, 0, 0, host, ALONE));
  WRONG(clEnqueueCopyBuffer(queue, buffer, other, 4, 0, 256, ALONE));
  WRONG(clEnqueueCopyBuffer(queue, buffer, other, 0, 4, 256, ALONE));
  WRONG(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 4, 8, ALONE));
  WRONG(clEnqueueCopyBufferRect(queue, buffer, other, zero, zero, flat, 0, 0, 0, 0, ALONE));
  WRONG(clEnqueueCopyBufferRect(queue, buffer, other, zero, zero, tall, 0, 0, 0, 0, ALONE));
  WRONG(clEnqueueFillBuffer(queue, buffer, host, 4, 4, 256, ALONE));
  WRONG(clEnqueueFillBuffer(queue, buffer, NULL, 4, 0, 4, ALONE));
  WRONG(clEnqueueFillBuffer(queue, buffer, host, 0, 0, 4, ALONE));
  WRONG(clEnqueueFillBuffer(queue, buffer, host, 4, 2, 4, ALONE));
  WRONG(clEnqueueFillBuffer(queue, buffer, host, 4, 0, 6, ALONE));
  WRONG(clEnqueueMapBuffer(queue, hidden, CL_TRUE, CL_MAP_READ, 0, 4, ALONE, &status));
  WRONG(clEnqueueMapBuffer(queue, hidden, CL_TRUE, CL_MAP_WRITE, 0, 4, ALONE, &status));
  WRONG(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 4, 256, ALONE, &status));
  WRONG(clEnqueueUnmapMemObject(queue, buffer, NULL, ALONE));
}

static void pixels(void) {
  cl_mem hidden = clCreateImage(context, CL_MEM_HOST_NO_ACCESS, &rgba, &square, NULL, NULL);
  cl_mem other = clCreateImage(context, 0, &reals, &square, NULL, NULL);
  size_t pitch = 0;
  WRONG(clEnqueueFillImage(queue, image, NULL, zero, box, ALONE));
  WRONG(clEnqueueFillImage(queue, image, host, zero, flat, ALONE));
  WRONG(clEnqueueFillImage(queue, image, host, zero, tall, ALONE));
  WRONG(clEnqueueReadImage(queue, image, CL_TRUE, zero, tall, 0, 0, host, ALONE));
  WRONG(clEnqueueWriteImage(queue, image, CL_TRUE, zero, tall, 0, 0, host, ALONE));
  WRONG(clEnqueueCopyImage(queue, image, other, zero, zero, box, ALONE));
  WRONG(clEnqueueCopyImageToBuffer(queue, image, buffer, zero, box, 252, ALONE));
  WRONG(clEnqueueCopyBufferToImage(queue, buffer, image, 252, zero, box, ALONE));
  WRONG(clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, zero, box, NULL, NULL, ALONE, &status));
  WRONG(clEnqueueMapImage(queue, hidden, CL_TRUE, CL_MAP_READ, zero, box, &pitch, NULL, ALONE, &status));
  WRONG(clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, zero, flat, &pitch, NULL, ALONE, &status));
  WRONG(clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, zero, tall, &pitch, NULL, ALONE, &status));
}

static void programs(void) {
  cl_program unbuilt = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  cl_program broken = clCreateProgramWithSource(context, 1, &(const char*){"kernel k"}, NULL, NULL);
  const unsigned char* bytes = (const unsigned char*)source;
  cl_kernel kernels[4];
  WRONG(clCreateProgramWithSource(context, 0, &source, NULL, &status));
  WRONG(clCreateProgramWithSource(context, 1, NULL, NULL, &status));
  WRONG(clCreateProgramWithBinary(context, 0, NULL, box, &bytes, NULL, &status));
  WRONG(clCreateProgramWithBinary(context, 1, &device, NULL, &bytes, NULL, &status));
  WRONG(clCreateProgramWithBinary(context, 1, &device, box, &bytes, NULL, &status));
  WRONG(clCreateProgramWithBuiltInKernels(context, 1, &device, "absent", &status));
  WRONG(clBuildProgram(unbuilt, 1, NULL, "", NULL, NULL));
  WRONG(clBuildProgram(unbuilt, 0, &device, "", NULL, NULL));
  WRONG(clBuildProgram(unbuilt, 0, NULL, "", NULL, host));
  WRONG(clBuildProgram(broken, 0, NULL, "", NULL, NULL));
  WRONG(clCompileProgram(unbuilt, 1, NULL, "", 0, NULL, NULL, NULL, NULL));
  WRONG(clCompileProgram(broken, 0, NULL, "", 0, NULL, NULL, NULL, NULL));
  WRONG(clLinkProgram(context, 1, NULL, "", 1, &unbuilt, NULL, NULL, &status));
  WRONG(clGetProgramInfo(unbuilt, CL_PROGRAM_NUM_KERNELS, 8, host, NULL));
  WRONG(clGetProgramBuildInfo(broken, device, CL_PROGRAM_BUILD_LOG, 1, host, NULL));
  WRONG(clCreateKernel(program, NULL, &status));
  WRONG(clCreateKernel(program, "absent", &status));
  WRONG(clCreateKernelsInProgram(unbuilt, 4, kernels, NULL));
  WRONG(clCreateKernelsInProgram(program, 1, kernels, NULL));
}

static void launches(void) {
  cl_kernel k = clCreateKernel(program, "k", NULL), four = clCreateKernel(program, "four", NULL);
  cl_kernel scratch = clCreateKernel(program, "scratch", NULL);
  const size_t ten = 10, two = 2, vast = 1 << 20, wide[] = {256, 256};
  WRONG(clEnqueueNDRangeKernel(queue, k, 1, NULL, &ten, NULL, ALONE));
  WRONG(clSetKernelArg(k, 2, 4, host));
  WRONG(clSetKernelArg(k, 1, 8, host));
  WRONG(clSetKernelArg(k, 0, 4, &buffer));
  WRONG(clGetKernelInfo(k, CL_KERNEL_NUM_ARGS, 1, host, NULL));
  WRONG(clGetKernelArgInfo(k, 2, CL_KERNEL_ARG_NAME, 64, host, NULL));
  clSetKernelArg(k, 0, sizeof buffer, &buffer);
  clSetKernelArg(k, 1, 4, host);
  clSetKernelArg(scratch, 0, 1 << 30, NULL);
  WRONG(clEnqueueNDRangeKernel(queue, k, 0, NULL, &ten, NULL, ALONE));
  WRONG(clEnqueueNDRangeKernel(queue, k, 1, NULL, &ten, box, ALONE));
  WRONG(clEnqueueNDRangeKernel(queue, k, 1, NULL, &vast, &vast, ALONE));
  WRONG(clEnqueueNDRangeKernel(queue, k, 2, NULL, wide, wide, ALONE));
  WRONG(clEnqueueNDRangeKernel(queue, four, 1, NULL, box, &two, ALONE));
  WRONG(clEnqueueNDRangeKernel(queue, scratch, 1, NULL, &ten, NULL, ALONE));
  WRONG(clEnqueueNativeKernel(queue, NULL, NULL, 0, 0, NULL, NULL, ALONE));
  WRONG(clEnqueueNativeKernel(queue, native, NULL, 4, 0, NULL, NULL, ALONE));
  WRONG(clEnqueueNativeKernel(queue, native, host, 0, 0, NULL, NULL, ALONE));
  WRONG(clEnqueueNativeKernel(queue, native, host, 8, 1, NULL, NULL, ALONE));
  WRONG(clEnqueueNativeKernel(queue, native, host, 8, 0, &buffer, NULL, ALONE));
}

static void events(void) {
  cl_event user = clCreateUserEvent(context, NULL), marker = NULL;
  clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker);
  WRONG(clWaitForEvents(0, &user));
  WRONG(clGetEventInfo(user, CL_EVENT_CONTEXT, 4, host, NULL));
  WRONG(clGetEventProfilingInfo(user, CL_PROFILING_COMMAND_END, 8, host, NULL));
  WRONG(clSetEventCallback(user, CL_COMPLETE, NULL, NULL));
  WRONG(clSetEventCallback(user, 99, on_event, NULL));
  WRONG(clSetUserEventStatus(marker, CL_COMPLETE));
  WRONG(clSetUserEventStatus(user, CL_RUNNING));
  clSetUserEventStatus(user, -1);
  WRONG(clSetUserEventStatus(user, CL_COMPLETE));
  WRONG(clWaitForEvents(1, &user));
}

int main(void) {
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 0, NULL, "", NULL, NULL);
  buffer = buffer_with(0);
  image = clCreateImage(context, 0, &rgba, &square, NULL, NULL);
  contexts_and_queues();
  making_memory();
  transfers();
  pixels();
  programs();
  launches();
  events();
  return 0;
}

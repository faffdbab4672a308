// The program that the tests trace. Its first argument says what it does, and its second is a number.

#include <CL/cl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "rules/api_calls.h"

namespace {

constexpr size_t kItems = 2048, kBytes = kItems * sizeof(int);
/// Only this program's own queries offer this much room, which is how posing_layer.cpp tells them from the tracer's.
constexpr size_t kOwnRoom = 4242;

constexpr const char* kSource = R"(
kernel void increment(global int* v) { v[get_global_id(0)] += 1; }
kernel void mirror(global int* v, local int* tile) {
  tile[get_local_id(0)] = v[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  v[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}
)";
constexpr const char* kFamilySource = R"(
kernel void increment(global int* v) {
  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(2), ^{
    enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(100), ^{ atomic_inc(v); });
  });
}
)";

cl_device_id device;
cl_context context;
cl_command_queue queue;
cl_mem buffer;
cl_program program;
cl_kernel increment;
std::vector<int> values(kItems);

void check(cl_int status) {
  if (status == CL_SUCCESS) return;
  std::printf("failed with %d\n", status);
  std::exit(1);
}

cl_kernel kernel_named(const char* name) {
  cl_kernel kernel = clCreateKernel(program, name, nullptr);
  check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
  return kernel;
}

void build(const char* source, const char* options) {
  program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  check(clBuildProgram(program, 1, &device, options, nullptr, nullptr));
  increment = kernel_named("increment");
}

cl_int launch(cl_kernel kernel, size_t local, cl_event* event = nullptr, cl_event after = nullptr,
              size_t global = kItems) {
  return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &global, local != 0 ? &local : nullptr, after ? 1 : 0,
                                after ? &after : nullptr, event);
}

void print_sum() {
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, kBytes, values.data(), 0, nullptr, nullptr));
  long sum = 0;
  for (const int value : values) sum += value;
  std::printf("sum %ld\n", sum);
}

void show(const char* what, auto query, auto subject, cl_uint name) {
  cl_ulong answer[kOwnRoom / sizeof(cl_ulong) + 1] = {};
  size_t bytes = 0;
  const cl_int status = query(subject, name, kOwnRoom, answer, &bytes);
  if (name == CL_PROFILING_COMMAND_END) answer[0] = answer[0] != 0;
  std::printf("%s: status %d, %zu bytes, %lu %lu %lu\n", what, status, bytes, answer[0], answer[1], answer[2]);
}

/// Prints all that a tracer might disturb.
void look_around() {
  show("properties", clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
  show("property list", clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES_ARRAY);
  cl_event gate = clCreateUserEvent(context, nullptr), event = nullptr;
  std::printf("launch %d\n", launch(increment, 64, &event, gate));
  show("waiting event", clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT);
  show("early profile", clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  std::printf("launch %d, refused launch %d\n", launch(increment, 64), launch(increment, 4096));
  std::printf("marker without event %d\n", clEnqueueMarker(queue, nullptr));
  std::printf("finish %d\n", clFinish(queue));
  print_sum();
  usleep(20'000);  // a driver's threads let go of a command a little after it is complete
  show("profile", clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END);
  show("finished event", clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT);
  check(clReleaseEvent(event) | clReleaseEvent(gate));
  show("queue", clGetCommandQueueInfo, queue, CL_QUEUE_REFERENCE_COUNT);
  show("context", clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT);
  show("buffer", clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT);
  show("kernel", clGetKernelInfo, increment, CL_KERNEL_REFERENCE_COUNT);
  show("program", clGetProgramInfo, program, CL_PROGRAM_REFERENCE_COUNT);
}

void observe(size_t) {
  look_around();
  const cl_queue_properties none[] = {CL_QUEUE_PROPERTIES, 0, 0},
                            profiling[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  for (const cl_queue_properties* list : {static_cast<const cl_queue_properties*>(nullptr), none, profiling}) {
    check(clReleaseCommandQueue(queue));
    queue = clCreateCommandQueueWithProperties(context, device, list, nullptr);
    look_around();
  }
}

void mirror(size_t local) {
  cl_kernel kernel = kernel_named("mirror");
  check(clSetKernelArg(kernel, 1, (local != 0 ? local : kItems) * sizeof(int), nullptr));
  check(launch(kernel, local));
  check(launch(increment, 64));
  print_sum();
}

void launches(size_t count) {
  for (size_t done = 0; done < count; ++done) check(launch(increment, 64, nullptr, nullptr, 64));
  check(clFinish(queue));
}

/// Prints the most memory that the process has used, in KiB.
void endure(size_t batches) {
  for (size_t done = 0; done < batches; ++done) launches(1000);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%ld\n", usage.ru_maxrss);
}

void calls(size_t count) {
  for (size_t done = 0; done < count; ++done) check(clSetKernelArg(increment, 0, sizeof(cl_mem), &buffer));
}

void unread_calls(size_t count) {
  kill(getppid(), SIGSTOP);
  calls(count);
  kill(getppid(), SIGCONT);
}

void in_threads(size_t count) {
  std::vector<std::jthread> threads(count);
  for (std::jthread& thread : threads) thread = std::jthread(launches, 500);
}

void in_child(size_t count) {
  launches(count);
  if (fork() == 0) {
    launches(2 * count);
    std::exit(0);
  }
  wait(nullptr);
}

/// The second launch never starts.
void hang(size_t) {
  check(launch(increment, 64) | clFlush(queue));
  check(launch(increment, 64, nullptr, clCreateUserEvent(context, nullptr)));
  std::printf("%d\n", getpid());
  std::fflush(stdout);
  clFinish(queue);
}

void die(size_t count) {
  launches(count);
  raise(SIGKILL);
}

void family(size_t) {
  const cl_queue_properties list[] = {
      CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT, 0};
  clCreateCommandQueueWithProperties(context, device, list, nullptr);
  build(kFamilySource, "-cl-std=CL2.0");
  check(launch(increment, 1, nullptr, nullptr, 3));
  print_sum();
}

/// One command waits for ever, and the others overtake it.
void overtake(size_t count) {
  queue = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr);
  check(launch(increment, 64, nullptr, clCreateUserEvent(context, nullptr)));
  for (size_t done = 0; done < count; ++done) {
    cl_event event = nullptr;
    check(launch(increment, 64, &event));
    check(clWaitForEvents(1, &event) | clReleaseEvent(event));
  }
}

void chain(size_t) {
  cl_event event = nullptr;
  check(launch(increment, 64, &event));
  std::printf("%p\n", static_cast<void*>(event));
  const size_t origin[] = {0, 0, 0}, region[] = {16, 4, 2};
  check(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, origin, origin, region, 0, 0, 0, 0, values.data(), 1, &event,
                                &event));
  clCreateKernel(program, "</script><img src=x onerror=alert(1)>\"\x1b[2J\xff,=", nullptr);
}

/// Two rules give the same code, and one of them is broken with ever new values.
void refusals(size_t count) {
  for (size_t index = 1; index <= count; ++index) {
    const cl_buffer_region region{kBytes, index};
    clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
  }
  clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, nullptr, nullptr);
}

void mappings(size_t) {
  void* whole = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, kBytes, 0, nullptr, nullptr, nullptr);
  void* part = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 128, 100, 0, nullptr, nullptr, nullptr);
  for (void* each : {whole, part}) check(clEnqueueUnmapMemObject(queue, buffer, each, 0, nullptr, nullptr));
  check(clFinish(queue));
  clSVMFree(context, clSVMAlloc(context, CL_MEM_READ_WRITE, kBytes, 0));
}

void* fetch(const char* name) {
  cl_platform_id platform = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  return clGetExtensionFunctionAddressForPlatform(platform, name);
}
#define FETCHED(name) reinterpret_cast<claro::rules::call::name::Function>(fetch(#name))

/// Needs posing_layer.cpp.
void use_extensions(size_t count) {
  const auto copy = FETCHED(clEnqueueMemcpyINTEL);
  const auto sum =
      reinterpret_cast<long (*)(long, long, long, long, long, long, long, long, long)>(fetch("clEnqueueSumTEST"));
  std::vector<int> target(kItems);
  long total = 0;
  for (size_t done = 0; done < count; ++done) {
    check(copy(queue, CL_TRUE, target.data(), values.data(), kBytes, 0, nullptr, nullptr));
    total += sum(1, 2, 3, 4, 5, 6, 7, 8, 9);
  }
  std::printf("%ld %d\n", total, copy(queue, CL_TRUE, nullptr, values.data(), kBytes, 0, nullptr, nullptr));
}

/// Needs posing_layer.cpp.
void fetched_queues(size_t count) {
  for (size_t done = 0; done < count; ++done) {
    const auto create =
        reinterpret_cast<decltype(&clCreateCommandQueueWithProperties)>(fetch("clCreateCommandQueueWithPropertiesKHR"));
    queue = create(context, device, nullptr, nullptr);
    launches(1);
  }
}

void replay(size_t count) {
  cl_command_buffer_khr commands = FETCHED(clCreateCommandBufferKHR)(1, &queue, nullptr, nullptr);
  const size_t origin[] = {0, 0, 0}, further[] = {64, 0, 0}, region[] = {16, 1, 1};
  cl_sync_point_khr points[2];
  for (cl_sync_point_khr& point : points)
    check(FETCHED(clCommandFillBufferKHR)(commands, nullptr, nullptr, buffer, values.data(), 4, 0, kBytes, 0, nullptr,
                                          &point, nullptr));
  check(FETCHED(clCommandCopyBufferRectKHR)(commands, nullptr, nullptr, buffer, buffer, origin, further, region, 0, 0,
                                            0, 0, 2, points, nullptr, nullptr));
  check(FETCHED(clFinalizeCommandBufferKHR)(commands));
  for (size_t done = 0; done < count; ++done)
    check(FETCHED(clEnqueueCommandBufferKHR)(done % 2, done % 2 ? &queue : nullptr, commands, 0, nullptr, nullptr));
  check(clFinish(queue));
  check(FETCHED(clReleaseCommandBufferKHR)(commands));
}

void use_unified_memory(size_t) {
  void* memory = FETCHED(clDeviceMemAllocINTEL)(context, device, nullptr, kBytes, 0, nullptr);
  check(FETCHED(clEnqueueMemFillINTEL)(queue, memory, values.data(), 4, kBytes, 0, nullptr, nullptr));
  check(FETCHED(clEnqueueMemcpyINTEL)(queue, CL_TRUE, values.data(), memory, 64, 0, nullptr, nullptr));
  check(FETCHED(clMemBlockingFreeINTEL)(context, memory));
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(size_t)> modes{{"observe", observe},
                                                      {"mirror", mirror},
                                                      {"launches", launches},
                                                      {"endure", endure},
                                                      {"calls", calls},
                                                      {"unread", unread_calls},
                                                      {"threads", in_threads},
                                                      {"fork", in_child},
                                                      {"hang", hang},
                                                      {"die", die},
                                                      {"family", family},
                                                      {"overtake", overtake},
                                                      {"fetched_queues", fetched_queues},
                                                      {"chain", chain},
                                                      {"refusals", refusals},
                                                      {"mappings", mappings},
                                                      {"extensions", use_extensions},
                                                      {"replay", replay},
                                                      {"unified", use_unified_memory}};
  cl_platform_id platform = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  queue = clCreateCommandQueue(context, device, 0, nullptr);
  buffer = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, kBytes, values.data(), nullptr);
  build(kSource, "");
  modes.at(argv[1])(argc > 2 ? std::strtoul(argv[2], nullptr, 10) : 0);
}

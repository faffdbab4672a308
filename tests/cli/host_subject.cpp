// A program that makes the host's mistake that its argument names, or does a sound thing that looks like one.
// The tests find lines by the comments that end them.

#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr size_t kCount = 1024, kBytes = kCount * sizeof(int), kHalf = kBytes / 2, kLargeBytes = 1 << 20;

const char* source = R"(
void put(global int* to, int i, int value) { to[i] = value; }
kernel void copy(global int* a, global int* b) { int i = get_global_id(0); b[i] = a[i]; }
kernel void mirror(global int* a, global int* b) { put(b, 1023 - get_global_id(0), a[get_global_id(0)]); }
kernel void count(global int* a, global int* b) { atomic_add(b, a[get_global_id(0)]); }
kernel void part(global int* a, global int* b, int first) { b[first + get_global_id(0)] = a[0]; }
kernel void odd(global int* a, global int* b) { int i = get_global_id(0); if (i % 2) b[i] = a[i]; }
kernel void even(global int* a, global int* b) { int i = get_global_id(0); if (i % 2 == 0) b[i] = a[i]; }
kernel void spin(global volatile int* a, global int* b) { while (a[0] == 0) {} }
kernel void overrun(global int* a, global int* b) { b[get_global_id(0) + 1] = 1; }
)";

cl_device_id device;
cl_context context;
cl_program program;
cl_command_queue one, two;
cl_mem a, b, c;
std::array<int, kCount> data, result;
volatile int sink;

void check(cl_int status) {
  if (status != CL_SUCCESS) std::abort();
}

/// Of a query whose answer is a flag or a set of them.
bool device_has(cl_device_info name, cl_bitfield bits = ~cl_bitfield{0}) {
  cl_bitfield answer = 0;
  clGetDeviceInfo(device, name, sizeof answer, &answer, nullptr);
  return (answer & bits) != 0;
}

cl_command_queue new_queue(cl_command_queue_properties properties = 0) {
  return clCreateCommandQueue(context, device, properties, nullptr);
}

cl_command_queue loose_queue() { return new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE); }

cl_mem new_buffer(size_t bytes = kBytes) {
  std::vector<char> zeros(bytes);
  return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, zeros.data(), nullptr);
}

struct Range {
  size_t first = 0, items = kCount;
};

cl_event launch(cl_command_queue queue, const char* name, cl_mem from, cl_mem to, cl_event after = nullptr,
                Range range = {}) {
  cl_kernel kernel = clCreateKernel(program, name, nullptr);
  check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &from));
  check(clSetKernelArg(kernel, 1, sizeof(cl_mem), &to));
  if (const int first = static_cast<int>(range.first); name == std::string("part")) {
    check(clSetKernelArg(kernel, 2, sizeof first, &first));
    range.first = 0;
  }
  cl_event event = nullptr;
  check(clEnqueueNDRangeKernel(queue, kernel, 1, &range.first, &range.items, nullptr, after ? 1 : 0,
                               after ? &after : nullptr, &event));
  clReleaseKernel(kernel);
  clFlush(queue);
  return event;
}

void fetch(cl_command_queue queue, cl_mem from, cl_event after = nullptr, size_t offset = 0, size_t bytes = kBytes) {
  check(clEnqueueReadBuffer(queue, from, CL_TRUE, offset, bytes, result.data(), after ? 1 : 0, after ? &after : nullptr,
                            nullptr));
}

void start_write(cl_command_queue queue, cl_mem to, const void* from, size_t offset = 0, size_t bytes = kBytes) {
  check(clEnqueueWriteBuffer(queue, to, CL_FALSE, offset, bytes, from, 0, nullptr, nullptr));
}

cl_event start_read(cl_command_queue queue, cl_mem from, void* to, size_t bytes = kBytes) {
  cl_event event = nullptr;
  check(clEnqueueReadBuffer(queue, from, CL_FALSE, 0, bytes, to, 0, nullptr, &event));
  clFlush(queue);
  return event;
}

void write_columns(cl_command_queue queue, size_t first, size_t count) {
  const size_t origin[] = {first, 0, 0}, region[] = {count, 32, 1};
  check(clEnqueueWriteBufferRect(queue, b, CL_FALSE, origin, origin, region, 128, 0, 128, 0, data.data(), 0, nullptr,
                                 nullptr));
}

cl_mem part_of(cl_mem whole, size_t offset, size_t bytes) {
  const cl_buffer_region region{offset, bytes};
  return clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
}

void fill_rows(size_t second_start) {
  const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
  cl_mem image = clCreateImage2D(context, 0, &format, 16, 16, 0, nullptr, nullptr);
  const cl_uint colour[4] = {};
  const size_t first[] = {0, 0, 0}, second[] = {0, second_start, 0}, region[] = {16, 8, 1};
  check(clEnqueueFillImage(one, image, colour, first, region, 0, nullptr, nullptr));
  check(clEnqueueFillImage(two, image, colour, second, region, 0, nullptr, nullptr));
}

int* map(cl_mem buffer, cl_bool blocks = CL_TRUE) {
  return static_cast<int*>(
      clEnqueueMapBuffer(one, buffer, blocks, CL_MAP_READ | CL_MAP_WRITE, 0, kBytes, 0, nullptr, nullptr, nullptr));
}

int* unmapped(cl_mem buffer) {
  int* pointer = map(buffer);
  check(clEnqueueUnmapMemObject(one, buffer, pointer, 0, nullptr, nullptr));  // the unmap
  return pointer;
}

void* fill_svm() {
  void* memory = clSVMAlloc(context, CL_MEM_READ_WRITE, kBytes, 0);
  cl_event event = nullptr;
  check(clEnqueueSVMMemFill(one, memory, data.data(), sizeof(int), kBytes, 0, nullptr, &event));
  clFlush(one);
  usleep(100'000);  // so that the mistake does no harm
  return memory;
}

bool is_complete(cl_event event) {
  cl_int status = CL_QUEUED;
  check(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
  return status == CL_COMPLETE;
}

cl_event never_set() {
  return clCreateUserEvent(context, nullptr);  // the user event
}

void work_alone() {
  cl_command_queue queue = new_queue();
  cl_mem own = new_buffer(16 * kBytes);
  std::vector<int> values(16 * kCount);
  for (int round = 0; round < 100; ++round) {
    start_write(queue, own, values.data());
    clReleaseEvent(launch(queue, "copy", a, own));
    cl_event read = start_read(queue, own, values.data(), 16 * kBytes);
    check(clWaitForEvents(1, &read));
    clReleaseEvent(read);
    ++values[0], ++values[8 * kCount];
    void* mapped = clEnqueueMapBuffer(queue, own, CL_TRUE, CL_MAP_WRITE, 0, kBytes, 0, nullptr, nullptr, nullptr);
    *static_cast<int*>(mapped) = round;
    check(clEnqueueUnmapMemObject(queue, own, mapped, 0, nullptr, nullptr));
  }
  clFinish(queue);
  clReleaseMemObject(own);
}

/// The headers may have older forms of these functions.
template <class Result, class... Arguments>
Result call_by_name(const char* name, Arguments... arguments) {
  cl_platform_id platform = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  return reinterpret_cast<Result (*)(Arguments...)>(clGetExtensionFunctionAddressForPlatform(platform, name))(
      arguments...);
}

void replay_copy() {
  void* commands = call_by_name<void*>("clCreateCommandBufferKHR", 1U, &one, nullptr, nullptr);
  check(call_by_name<cl_int>("clCommandCopyBufferKHR", commands, nullptr, nullptr, a, b, size_t{0}, size_t{0}, kBytes,
                             0U, nullptr, nullptr, nullptr));
  check(call_by_name<cl_int>("clFinalizeCommandBufferKHR", commands));
  check(call_by_name<cl_int>("clEnqueueCommandBufferKHR", 0U, nullptr, commands, 0U, nullptr, nullptr));
}

void say_ready() { std::puts("ready"), std::fflush(stdout); }

using Steps = std::map<std::string, void (*)()>;

const Steps kRaces = {
    {"two-queues",
     [] {
       launch(one, "copy", a, b);  // the first of two queues
       fetch(two, b);              // the second of two queues
     }},
    {"out-of-order",
     [] {
       cl_command_queue queue = loose_queue();
       start_write(queue, a, data.data());
       launch(queue, "copy", a, b);
       clFinish(queue);
     }},
    {"two-kernels", [] { launch(one, "mirror", a, b), launch(two, "mirror", b, c); }},
    {"overwritten-input", [] { launch(one, "copy", a, b), start_write(two, a, data.data()); }},
    {"wrong-event",
     [] {
       cl_event earlier = launch(one, "copy", a, c);
       launch(one, "copy", a, b);
       fetch(two, b, earlier);
     }},
    {"marker-is-no-barrier",
     [] {
       cl_command_queue queue = loose_queue();
       launch(queue, "copy", a, b);
       clEnqueueMarkerWithWaitList(queue, 0, nullptr, nullptr);
       fetch(queue, b);
       clFinish(queue);
     }},
    {"sub-buffers", [] { start_write(one, part_of(b, kHalf, kHalf), data.data(), 0, kHalf), fetch(two, b); }},
    {"columns", [] { write_columns(one, 0, 65), write_columns(two, 64, 64); }},
    {"image", [] { fill_rows(7); }},
    {"host-memory", [] { start_read(one, a, data.data()), start_write(two, b, data.data()); }},
    {"unmap", [] { unmapped(a), launch(two, "copy", a, b); }},
    {"one-gate",
     [] {
       cl_event gate = clCreateUserEvent(context, nullptr);
       launch(one, "copy", a, b, gate), launch(two, "copy", b, c, gate);
       clSetUserEventStatus(gate, CL_COMPLETE);
     }},
};

const Steps kMemoryMistakes = {
    {"source-changed",
     [] {
       start_write(one, a, data.data());  // the changed source
       data[700] = 1;
     }},
    {"source-reused",
     [] {
       start_write(one, a, data.data());
       data.fill(2);
       start_write(one, b, data.data());
     }},
    {"source-freed",
     [] {
       const std::vector<int> local(kCount);
       start_write(one, a, local.data());
     }},
    {"source-unmapped",
     [] {
       void* pages = mmap(nullptr, kLargeBytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
       cl_event gate = clCreateUserEvent(context, nullptr);
       start_write(one, new_buffer(kLargeBytes), pages, 0, kLargeBytes);
       clEnqueueMarkerWithWaitList(one, 1, &gate, nullptr);
       clFlush(one);
       usleep(200'000);
       clSetUserEventStatus(gate, CL_COMPLETE);
       munmap(pages, kLargeBytes);
     }},
    {"svm-freed", [] { clSVMFree(context, fill_svm()); }},
    {"result-early",
     [] {
       start_read(one, a, result.data());  // the early read
       sink = result[0];                   // the early use
     }},
    {"result-on-stack",
     [] {
       int sum = 0;
       start_read(one, a, &sum, sizeof sum);
       sink = sum;
       clFinish(one);
     }},
    {"result-copied",
     [] {
       start_read(one, a, result.data());
       std::memcpy(data.data(), result.data(), kBytes + sink);
     }},
    {"small-result-inside",
     [] {
       alignas(8) static std::array<int, 8> few;
       start_read(one, a, few.data(), sizeof few);
       sink = few[2];
     }},
    {"result-inside-in-loop",
     [] {
       for (int round = 0; round < 8; ++round) {
         start_read(one, a, result.data());
         sink = result[10];
         clFinish(one);
       }
     }},
    {"stream-changed",
     [] {
       std::vector<char> frame(16 * kLargeBytes);
       cl_mem buffer = new_buffer(frame.size());
       for (int round = 0; round < 5; ++round) {
         start_write(one, buffer, frame.data(), 0, frame.size());
         if (round == 4) std::memset(frame.data(), 1, frame.size());
         clFinish(one);
       }
     }},
    {"result-anywhere",
     [] {
       static std::vector<int> large(kLargeBytes / sizeof(int));
       start_read(one, new_buffer(kLargeBytes), large.data(), kLargeBytes);
       std::thread([] { sink = large[5000]; }).join();
     }},
    {"map-early", [] { sink = *map(a, CL_FALSE); }},
    {"result-abandoned", [] { start_read(new_queue(), a, result.data()), usleep(100'000); }},
    {"after-unmap",
     [] {
       int* pointer = unmapped(a);
       pointer[0] = 1;  // the late use
     }},
    {"after-unmap-and-launch",
     [] {
       const int* pointer = unmapped(b);
       launch(one, "copy", a, b);
       clFinish(one);
       sink = pointer[kCount - 1];
     }},
    {"after-unmap-anywhere", [] { unmapped(a)[77] = 1; }},
    {"after-unmap-as-source", [] { start_write(one, b, unmapped(a)); }},
};

const Steps kSound = {
    {"event", [] { fetch(two, b, launch(one, "copy", a, b)); }},
    {"finish", [] { launch(one, "copy", a, b), clFinish(one), fetch(two, b); }},
    {"blocking-call", [] { launch(one, "copy", a, b), fetch(one, c), fetch(two, b); }},
    {"third-queue",
     [] {
       cl_event middle = launch(new_queue(), "copy", a, c, launch(one, "copy", a, b));
       fetch(two, b, middle);
     }},
    {"poll",
     [] {
       for (cl_event event = start_read(one, a, result.data()); !is_complete(event);) std::this_thread::yield();
       sink = result[0];
       start_write(two, a, result.data());
     }},
    {"callback",
     [] {
       static std::atomic<bool> is_done;
       is_done = false;
       const auto use = [](cl_event, cl_int, void* flag) {
         sink = result[0];
         *static_cast<std::atomic<bool>*>(flag) = true;
       };
       clSetEventCallback(start_read(one, a, result.data()), CL_COMPLETE, use, &is_done);
       while (!is_done) std::this_thread::yield();
       sink = result[0];
       start_write(two, a, result.data());
     }},
    {"read-from-callback",
     [] {
       static std::atomic<bool> is_enqueued;
       const auto read = [](cl_event, cl_int, void*) { start_read(two, b, result.data()), is_enqueued = true; };
       cl_event gate = clCreateUserEvent(context, nullptr);
       clSetEventCallback(launch(one, "copy", a, b, gate), CL_COMPLETE, read, nullptr);
       clSetUserEventStatus(gate, CL_COMPLETE);
       while (!is_enqueued) std::this_thread::yield();
       usleep(20'000);  // so that this thread does not do the read itself
     }},
    {"gate",
     [] {
       cl_event gate = clCreateUserEvent(context, nullptr);
       launch(two, "copy", b, c, gate);
       start_write(two, a, data.data());
       launch(one, "copy", a, b);
       clFinish(one);
       data.fill(3);
       clSetUserEventStatus(gate, CL_COMPLETE);
     }},
    {"barrier",
     [] {
       cl_command_queue queue = loose_queue();
       launch(queue, "copy", a, b), launch(queue, "copy", a, c);
       clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr);
       cl_event marker = nullptr;
       launch(queue, "copy", b, a);
       clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker);
       fetch(queue, a, marker);
     }},
    {"native-kernel",
     [] {
       if (!device_has(CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_NATIVE_KERNEL)) return;
       static std::atomic<bool> has_run;
       start_read(one, a, result.data());
       check(clEnqueueNativeKernel(
           one, [](void*) { has_run = true; }, nullptr, 0, 0, nullptr, nullptr, 0, nullptr, nullptr));
       clFlush(one);
       while (!has_run) std::this_thread::yield();
       sink = result[0];
     }},
    {"signal-blocked",
     [] {
       sigset_t all, before;
       sigfillset(&all);
       unmapped(b), clFinish(one);
       pthread_sigmask(SIG_BLOCK, &all, &before);
       fetch(one, b);
       pthread_sigmask(SIG_SETMASK, &before, nullptr);
     }},
    {"shared-input", [] { launch(one, "copy", a, b), launch(two, "mirror", a, c); }},
    {"atomics", [] { launch(one, "count", a, b), launch(two, "count", a, b); }},
    {"halves",
     [] {
       launch(one, "copy", a, b, nullptr, {0, kCount / 2});
       launch(two, "copy", a, b, nullptr, {kCount / 2, kCount / 2});
       fetch(one, b, nullptr, 0, kHalf);
     }},
    {"other-sub-buffer",
     [] { start_write(one, part_of(b, kHalf, kHalf), data.data(), 0, kHalf), fetch(two, b, nullptr, 0, kHalf); }},
    {"other-columns", [] { write_columns(one, 0, 64), write_columns(two, 64, 64); }},
    {"other-rows",
     [] {
       if (device_has(CL_DEVICE_IMAGE_SUPPORT)) fill_rows(8);
     }},
    {"round-trip",
     [] {
       data.fill(4);
       start_write(one, a, data.data());
       start_read(one, c, data.data());
       start_write(one, b, data.data());
     }},
    {"host-pointer",
     [] {
       alignas(4096) static std::array<int, kCount> own;
       own.fill(5);
       cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, kBytes, own.data(), nullptr);
       start_write(one, c, own.data());
       launch(one, "copy", a, buffer);
       const int* pointer = unmapped(buffer);
       clFinish(one);
       sink = *pointer;
       clReleaseMemObject(buffer);
     }},
    {"neighbours",
     [] {
       static struct {
         char name[8] = "name";
         int value = 0, other = 0;
       } record;
       start_read(one, a, &record.value, sizeof(int));
       sink = static_cast<int>(std::strlen(record.name)) + record.other;
     }},
    {"mapped-again",
     [] {
       for (int round = 0; round < 3; ++round) {
         int* pointer = map(b);
         pointer[0] = pointer[77];
         clEnqueueUnmapMemObject(one, b, pointer, 0, nullptr, nullptr);
         launch(one, "mirror", a, b);
         fetch(one, b);
       }
       cl_mem brief = new_buffer();
       unmapped(brief);
       clFinish(one);
       clReleaseMemObject(brief);
       sink = std::vector<int>(2 * kCount, 1)[77];
     }},
    {"svm",
     [] {
       if (!device_has(CL_DEVICE_SVM_CAPABILITIES)) return;
       void* memory = fill_svm();
       clFinish(one);
       clSVMFree(context, memory);
     }},
    {"many",
     [] {
       for (size_t index = 0; index < 500; ++index) start_write(one, a, &data[index], index * sizeof(int), sizeof(int));
     }},
    {"fork",
     [] {
       if (!device_has(CL_DEVICE_HOST_UNIFIED_MEMORY)) return;  // a copy may be gone, or hidden from a child
       const int* pointer = unmapped(c);
       clFinish(one);
       if (fork() == 0) _exit(pointer[77]);
       int status = 0;
       wait(&status);
       check(WIFSIGNALED(status));
     }},
};

const Steps kOthers = {
    {"sound",
     [] {
       for (const auto& [name, step] : kSound) step(), clFinish(one), clFinish(two);
     }},
    {"unknown-parts",
     [] {
       launch(one, "part", a, b, nullptr, {0, kCount / 2});
       launch(two, "part", a, b, nullptr, {kCount / 2, kCount / 2});
     }},
    {"odd-and-even", [] { launch(one, "odd", a, b), launch(two, "even", a, b); }},
    {"threads",
     [] {
       std::vector<std::jthread> threads(4);
       for (std::jthread& thread : threads) thread = std::jthread(work_alone);
     }},
    {"replay", [] { replay_copy(), fetch(two, b); }},
    {"counts",
     [] {
       cl_event event = launch(one, "copy", a, b);
       clFinish(one);
       cl_uint references = 0;
       clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof references, &references, nullptr);
       std::printf("references %u\n", references);
     }},
    {"endless-kernel",
     [] {
       launch(one, "copy", a, b);
       launch(one, "spin", a, b);  // the endless launch
       launch(one, "mirror", a, b);
     }},
    {"unset-event", [] { fetch(two, c, launch(one, "copy", a, b, never_set())); }},
    {"unset-event-polled",
     [] {
       for (cl_event event = launch(one, "copy", a, b, never_set()); !is_complete(event);) usleep(1000);
     }},
    {"own-trap-handler",
     [] {
       unmapped(b), clFinish(one);
       std::signal(SIGTRAP, [](int) { _exit(9); });
       fetch(one, b);
     }},
    {"catch-interrupt", [] { std::signal(SIGINT, [](int) {}); }},
    {"slow-then-sleep",
     [] {
       cl_event gate = clCreateUserEvent(context, nullptr);
       const std::jthread setter([&] { usleep(300'000), clSetUserEventStatus(gate, CL_COMPLETE); });
       fetch(one, a, gate);
       say_ready();
       pause();
     }},
    {"overrun",
     [] {
       launch(one, "overrun", a, b);  // the first overrun
       launch(one, "overrun", a, c);  // the second overrun
     }},
    {"fail", [] { clCreateBuffer(context, 0, 0, nullptr, nullptr); }},
    {"say-ready", say_ready},
};

}  // namespace

int main(int argc, char** argv) {
  cl_platform_id platform = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  one = new_queue(), two = new_queue();
  a = new_buffer(), b = new_buffer(), c = new_buffer();
  Steps steps;
  for (const Steps* part : {&kRaces, &kMemoryMistakes, &kSound, &kOthers}) steps.insert(part->begin(), part->end());
  for (int index = 1; index < argc; ++index) {
    steps.at(argv[index])();
    clFinish(one), clFinish(two);  // the last wait
  }
}

// capture_subject SCENARIO [WORD...]: launches to capture, on the first device of the first platform.

#include <CL/cl_ext.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <map>
#include <numeric>
#include <string>
#include <vector>

namespace {

using Words = std::vector<std::string>;

constexpr size_t kItems = 256;

cl_platform_id platform;
cl_device_id device;
cl_context context;
cl_command_queue queue;

void check(cl_int status, int line = __builtin_LINE()) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "line %d: status %d\n", line, status);
  std::exit(3);
}

cl_program from_source(const std::string& source) {
  const char* text = source.c_str();
  return clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
}

cl_program built(cl_program program, const std::string& options = "") {
  check(clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr));
  return program;
}

std::string contents_of(const std::string& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// Floats between 0 and 1.
std::vector<float> numbers(size_t count) {
  std::vector<float> values(count);
  for (size_t index = 0; index < count; ++index) values[index] = static_cast<float>(index * 7919 % 1009 + 1) / 1013;
  return values;
}

cl_mem buffer(size_t floats, cl_mem_flags flags = 0) {
  return clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, floats * sizeof(float), numbers(floats).data(), nullptr);
}

template <class... Values>
cl_kernel kernel_with(cl_program program, const char* name, const Values&... values) {
  cl_kernel kernel = clCreateKernel(program, name, nullptr);
  [[maybe_unused]] cl_uint index = 0;
  (check(clSetKernelArg(kernel, index++, sizeof(Values), &values)), ...);
  return kernel;
}

void launch(cl_kernel kernel, size_t local = 0, cl_event gate = nullptr) {
  check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &kItems, local != 0 ? &local : nullptr, gate ? 1 : 0,
                               gate ? &gate : nullptr, nullptr));
}

/// Prints a sum of the results, so that a test can see that they are the program's own.
void run_all(cl_program program, size_t local, int rounds) {
  std::array<cl_kernel, 16> kernels{};
  cl_uint count = 0;
  check(clCreateKernelsInProgram(program, kernels.size(), kernels.data(), &count));
  const std::array memory{buffer(4 * kItems), buffer(4 * kItems)};
  for (int round = 0; round < rounds; ++round)
    for (cl_uint index = 0; index < count; ++index) {
      for (const cl_uint place : {0, 1}) check(clSetKernelArg(kernels[index], place, sizeof(cl_mem), &memory[place]));
      launch(kernels[index], local);
    }
  std::array<cl_uint, kItems> bits{};
  check(clEnqueueReadBuffer(queue, memory[0], CL_TRUE, 0, sizeof bits, bits.data(), 0, nullptr, nullptr));
  std::printf("sum %u\n", std::accumulate(bits.begin(), bits.end(), 0U));
}

/// FILE OPTIONS LOCAL ROUNDS: each round launches each kernel with two buffers of 1024 floats.
void source(const Words& words) {
  cl_program program = built(from_source(contents_of(words[0])), words[1]);
  std::remove("deleted.h");
  run_all(program, std::stoul(words[2]), std::stoi(words[3]));
}

/// FILE: the same for SPIR-V, whose specialization constant 1 becomes 5.
void il(const Words& words) {
  const std::string module = contents_of(words[0]);
  cl_program program = clCreateProgramWithIL(context, module.data(), module.size(), nullptr);
  const cl_uint value = 5;
  check(clSetProgramSpecializationConstant(program, 1, sizeof value, &value));
  run_all(built(program), 0, 1);
}

/// FILE: the same for a binary.
void binary(const Words& words) {
  const std::string image = contents_of(words[0]);
  const auto* bytes = reinterpret_cast<const unsigned char*>(image.data());
  const size_t size = image.size();
  run_all(built(clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, nullptr)), 0, 1);
}

constexpr const char* kDoubling = "kernel void k(global float* a, global float* b) { a[get_global_id(0)] *= 2; }";

/// FILE: writes a binary that it has built there, and runs that.
void own_binary(const Words& words) {
  cl_program program = built(from_source(kDoubling));
  size_t size = 0;
  check(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
  std::string image(size, '\0');
  char* start = image.data();
  check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(char*), &start, nullptr));
  std::ofstream(words[0]) << image;
  binary(words);
}

void linked(const Words&) {
  cl_program header = from_source("float scale(float x);");
  const char* name = "inner/scale.h";
  const std::array units{from_source("float scale(float x) { return x * FACTOR; }"), from_source(R"(
      #include "inner/scale.h"
      kernel void k(global float* a, global float* b) { a[get_global_id(0)] = scale(b[get_global_id(0)]); })")};
  for (cl_program unit : units)
    check(clCompileProgram(unit, 1, &device, "-DFACTOR=3", 1, &header, &name, nullptr, nullptr));
  run_all(clLinkProgram(context, 1, &device, "", units.size(), units.data(), nullptr, nullptr, nullptr), 0, 1);
}

/// The results are right only if each argument is as it was, and shares storage with those that it did.
void objects(const Words&) {
  cl_program program = built(from_source(R"(
      typedef struct { char tag; float weights[2]; } Setting;
      kernel void k(global float* whole, global float* part, global const float* same, global float* hidden,
                    read_only image2d_t picture, write_only image3d_t block, sampler_t sampler, global float* shared,
                    global const float* further, global float* device_only, global float* absent, Setting setting,
                    local float* scratch) {
        const int i = get_global_id(0), l = get_local_id(0);
        scratch[l] = setting.weights[1] + setting.tag;
        part[i] = i;
        shared[i + 256] = 3 * i;
        barrier(CLK_LOCAL_MEM_FENCE);
        whole[i] = same[i + 256] + scratch[63 - l] + (absent == 0) + further[i];
        hidden[i] += read_imagef(picture, sampler, (float2)(1 + i / 256.0f, 0.3f)).y;
        device_only[i] += 1;
        write_imagef(block, (int4)(i % 8, i / 8 % 8, i / 64, 0), (float4)(i));
      })"),
                             "-cl-std=CL3.0");
  cl_mem whole = buffer(4 * kItems);
  const cl_buffer_region region{kItems * sizeof(float), kItems * sizeof(float)};
  cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
  const auto image = [](const cl_image_desc& shape) {
    const cl_image_format format{CL_RGBA, CL_FLOAT};
    return clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, numbers(4 * kItems).data(), nullptr);
  };
  const cl_sampler_properties modes[] = {CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_REPEAT, 0};
  cl_kernel kernel = kernel_with(program, "k", whole, part, whole, buffer(kItems, CL_MEM_HOST_NO_ACCESS),
                                 image({CL_MEM_OBJECT_IMAGE2D, 32, 8}), image({CL_MEM_OBJECT_IMAGE3D, 8, 8, 4}),
                                 clCreateSamplerWithProperties(context, modes, nullptr));

  const std::vector<float> values = numbers(2 * kItems);
  auto* shared = static_cast<float*>(clSVMAlloc(context, 0, 2 * kItems * sizeof(float), 0));
  check(clEnqueueSVMMemcpy(queue, CL_TRUE, shared, values.data(), 2 * kItems * sizeof(float), 0, nullptr, nullptr));
  check(clSetKernelArgSVMPointer(kernel, 7, shared));
  check(clSetKernelArgSVMPointer(kernel, 8, shared + kItems));
  const auto fetch = [](const char* name) { return clGetExtensionFunctionAddressForPlatform(platform, name); };
  void* device_only = reinterpret_cast<clDeviceMemAllocINTEL_fn>(fetch("clDeviceMemAllocINTEL"))(
      context, device, nullptr, kItems * sizeof(float), 0, nullptr);
  check(reinterpret_cast<clEnqueueMemcpyINTEL_fn>(fetch("clEnqueueMemcpyINTEL"))(
      queue, CL_TRUE, device_only, values.data(), kItems * sizeof(float), 0, nullptr, nullptr));
  check(reinterpret_cast<clSetKernelArgMemPointerINTEL_fn>(fetch("clSetKernelArgMemPointerINTEL"))(kernel, 9,
                                                                                                   device_only));
  const struct {
    cl_int tag = 2;
    std::array<float, 2> weights{0.25F, 0.5F};
  } setting;
  check(clSetKernelArg(kernel, 10, sizeof(cl_mem), nullptr));
  check(clSetKernelArg(kernel, 11, sizeof setting, &setting));
  check(clSetKernelArg(kernel, 12, 64 * sizeof(float), nullptr));
  launch(kernel, 64);
}

void pointers(const Words&) {
  cl_kernel kernel = kernel_with(
      built(from_source("kernel void k(global ulong* a) { ((global int*)a[0])[get_global_id(0)] = 1; }")), "k");
  void *outer = clSVMAlloc(context, 0, sizeof(void*), 0), *inner = clSVMAlloc(context, 0, kItems * sizeof(int), 0);
  check(clEnqueueSVMMemcpy(queue, CL_TRUE, outer, &inner, sizeof(void*), 0, nullptr, nullptr));
  check(clSetKernelArgSVMPointer(kernel, 0, outer));
  check(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void*), &inner));
  launch(kernel);
}

/// The address is disguised, so only clSetKernelExecInfo tells of it.
void tagged_pointer(const Words&) {
  void* inner = clSVMAlloc(context, 0, kItems * sizeof(int), 0);
  cl_kernel kernel =
      kernel_with(built(from_source("kernel void k(ulong a) { ((global int*)~a)[get_global_id(0)] = 1; }")), "k",
                  ~reinterpret_cast<cl_ulong>(inner));
  check(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void*), &inner));
  launch(kernel);
}

/// TEXT: a unit that defines `next`, for a kernel in another that is launched twice.
void linked_with(const Words& words) {
  const std::array units{from_source(words[0]), from_source(R"(
      int next(void);
      kernel void k(global int* a, global int* b) { if (get_global_id(0) == 0) *a = next(); })")};
  for (cl_program unit : units)
    check(clCompileProgram(unit, 1, &device, "-cl-std=CL2.0", 0, nullptr, nullptr, nullptr, nullptr));
  run_all(clLinkProgram(context, 1, &device, "", units.size(), units.data(), nullptr, nullptr, nullptr), 0, 2);
}

/// Two queues use their own halves of one buffer, with nothing to order them.
void halves(const Words&) {
  cl_mem whole = buffer(2 * kItems);
  cl_command_queue other = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  const float one = 1;
  constexpr size_t kHalf = kItems * sizeof one;
  cl_event filled = nullptr;
  check(clEnqueueFillBuffer(other, whole, &one, sizeof one, kHalf, kHalf, 0, nullptr, &filled));
  launch(kernel_with(built(from_source(kDoubling)), "k", whole, buffer(1)));
  check(clWaitForEvents(1, &filled));
}

/// Waits until it has no children left.
void reaping(const Words&) {
  launch(kernel_with(built(from_source(kDoubling)), "k", buffer(kItems), buffer(kItems)));
  check(clFinish(queue));
  if (fork() == 0) _exit(0);
  while (wait(nullptr) > 0) continue;
}

void gated(const Words&) {
  cl_event gate = clCreateUserEvent(context, nullptr);
  cl_kernel kernel = kernel_with(built(from_source(kDoubling)), "k", buffer(kItems), buffer(kItems));
  launch(kernel, 0, gate);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  launch(kernel);
}

/// MIB: one buffer of that size, every page of which is in use.
void large(const Words& words) {
  const size_t bytes = std::stoul(words[0]) << 20;
  cl_mem memory = clCreateBuffer(context, 0, bytes, nullptr, nullptr);
  const float one = 1;
  check(clEnqueueFillBuffer(queue, memory, &one, sizeof one, 0, bytes, 0, nullptr, nullptr));
  launch(kernel_with(built(from_source(kDoubling)), "k", memory, memory));
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(const Words&)> scenarios{{"source", source},
                                                                {"il", il},
                                                                {"binary", binary},
                                                                {"own_binary", own_binary},
                                                                {"linked", linked},
                                                                {"objects", objects},
                                                                {"pointers", pointers},
                                                                {"gated", gated},
                                                                {"large", large},
                                                                {"tagged_pointer", tagged_pointer},
                                                                {"linked_with", linked_with},
                                                                {"halves", halves},
                                                                {"reaping", reaping}};
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  scenarios.at(argv[1])({argv + 2, argv + argc});
  check(clFinish(queue));
}

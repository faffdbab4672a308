// An OpenCL program for `claro run` to watch. Each argument names a step, and the steps run in order.

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <link.h>
#include <sys/wait.h>
#include <unistd.h>

#include <CL/opencl.hpp>
#include <csignal>
#include <cstdio>
#include <latch>
#include <map>
#include <thread>

namespace {

extern "C" int touch_static_tls();

cl::Context& context() {
  static cl::Context made(CL_DEVICE_TYPE_DEFAULT);  // released by an exit handler, which is no leak
  return made;
}

void make_empty_buffer() {
  cl_int status = CL_SUCCESS;
  const cl::Buffer buffer(context(), CL_MEM_READ_WRITE, 0, nullptr, &status);  // the failing line
  std::printf("status %d\n", status);
}

cl_mem new_buffer() { return clCreateBuffer(context()(), CL_MEM_READ_WRITE, 64, nullptr, nullptr); }

void list_devices() {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  char first[256] = "";
  clGetPlatformInfo(nullptr, CL_PLATFORM_NAME, sizeof first, first, nullptr);
  cl_uint gpus = 0;
  clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_GPU, 0, nullptr, &gpus);
  cl_context any = clCreateContextFromType(nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr, nullptr);
  const auto devices = any ? cl::Context(any).getInfo<CL_CONTEXT_DEVICES>() : std::vector<cl::Device>();
  const bool gpu = !devices.empty() && (devices[0].getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0;
  std::printf("platforms=%zu gpus=%u context=%zu context_gpu=%d first=%s\n", platforms.size(), gpus, devices.size(),
              gpu, first);
}

void seek_gpu() {
  cl_uint gpus = 0;
  clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_GPU, 0, nullptr, &gpus);
}

void ask_type() {
  cl_device_id device = nullptr;
  cl_device_type type = 0;
  clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
}

void ignore_errors() {
  cl_mem buffer = clCreateBuffer(context()(), CL_MEM_READ_WRITE, 0, nullptr, nullptr);
  const cl::CommandQueue queue(context());
  int value = 0;
  clEnqueueReadBuffer(queue(), buffer, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr);
}

void read_back() {
  unsigned char value = 0;
  const cl::Buffer buffer(context(), CL_MEM_COPY_HOST_PTR, sizeof value, &value);
  cl::CommandQueue(context()).enqueueReadBuffer(buffer, CL_TRUE, 0, 1, &value);
  std::printf("read %d\n", value);
}

void probe() {
  size_t size = 0;
  clGetDeviceInfo(context().getInfo<CL_CONTEXT_DEVICES>()[0](), CL_DEVICE_WARP_SIZE_NV, 0, nullptr, &size);
}

void launch() {
  const cl::Kernel kernel(cl::Program(context(), "kernel void k() {}", true), "k");
  const cl::CommandQueue queue(context());
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(1));
  queue.finish();
}

/// Prints what the macros of the options came to, and the options that the program is told that it has.
void build_with_options() {
  const char* source = R"(
#ifndef ADDED
#define ADDED ""
#endif
kernel void k(global int* p) { *p = OWN + sizeof(ADDED); })";
  const cl::Device device = context().getInfo<CL_CONTEXT_DEVICES>()[0];
  const cl::Program built(context(), source), compiled(context(), source);
  built.build("-D OWN=10");
  compiled.compile("-D OWN=20");
  const cl::Program library = cl::linkProgram({compiled}, "-create-library");
  for (const cl::Program& program : {built, cl::linkProgram({library})}) {
    int value = 0;
    const cl::Buffer buffer(context(), CL_MEM_READ_WRITE, sizeof value);
    cl::Kernel kernel(program, "k");
    kernel.setArg(0, buffer);
    const cl::CommandQueue queue(context());
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(1));
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof value, &value);
    std::printf("%d [%s]\n", value, program.getBuildInfo<CL_PROGRAM_BUILD_OPTIONS>(device).c_str());
  }
}

void show_version() { std::puts(context().getInfo<CL_CONTEXT_DEVICES>()[0].getInfo<CL_DRIVER_VERSION>().c_str()); }

void launch_with_ints() {
  cl::Kernel kernel(cl::Program(context(), "kernel void k(global int* p) { *p = 0; }", true), "k");
  kernel.setArg(0, sizeof(cl_mem), nullptr);
  const cl::CommandQueue queue(context());
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(size_t{32} << 32 | 32, 1));
  queue.finish();
}

void fail_often() {
  for (int i = 0; i < 1000; ++i) make_empty_buffer();
}

void use_after_release() {
  cl_mem buffer = new_buffer();
  const cl_buffer_region region{0, 4};
  const cl::Buffer keeps_it_allocated(clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr));
  clReleaseMemObject(buffer);
  size_t size = 0;
  clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, nullptr);
}

void fork_and_exit() {
  const cl::Buffer held(new_buffer());
  if (fork() == 0) std::exit(0);
  wait(nullptr);
}

/// The child never gets the dynamic linker's lock, since another thread has it at the fork. Prints what ended the
/// child.
void fault_in_child() {
  static std::latch locked(1), forked(1);
  const std::jthread holder([] {
    const auto hold = [](dl_phdr_info*, size_t, void*) {
      locked.count_down();
      forked.wait();
      return 1;
    };
    dl_iterate_phdr(hold, nullptr);
  });
  locked.wait();
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    __builtin_trap();
  }
  forked.count_down();
  int status = 0;
  waitpid(child, &status, 0);
  std::puts(sigabbrev_np(WTERMSIG(status)));
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> steps = {
      {"print", [] { std::puts("printed"); }},
      {"list", list_devices},
      {"seek-gpu", seek_gpu},
      {"ask-type", ask_type},
      {"read", read_back},
      {"fail", make_empty_buffer},
      {"fail-often", fail_often},
      {"ignore", ignore_errors},
      {"probe", probe},
      {"launch", launch},
      {"options", build_with_options},
      {"version", show_version},
      {"launch-ints", launch_with_ints},
      {"leak", [] { new_buffer(); }},
      {"reuse", use_after_release},
      {"bad-source", [] { cl::Program(context(), "#error \033[2J here").build(); }},
      {"bad-option", [] { cl::Program(context(), "kernel void k() {}").build("-\033[2J\xff"); }},
      {"fork", fork_and_exit},
      {"fault-in-child", fault_in_child},
      {"crash", [] { raise(SIGKILL); }},
      {"divide", [] { raise(SIGFPE); }},
      {"_exit", [] { _exit(3); }},
  };
  for (int i = 1; i < argc; ++i) steps.at(argv[i])();
  return touch_static_tls();
}

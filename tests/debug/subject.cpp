// debug_subject FILE OPTIONS KERNEL [LAUNCHES]: runs a kernel on 64 work-items in groups of 16, with a buffer that
// counts from 0 to 63, and prints that buffer. FILE is source, which is passed as a string, or ends in .clbin.

#include <CL/cl.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <numeric>
#include <string>

namespace {

void require(cl_int status) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "a call failed with %d\n", status);
  std::exit(EXIT_FAILURE);
}

cl_program load(cl_context context, cl_device_id device, const std::string& path) {
  std::ifstream file(path);
  const std::string contents(std::istreambuf_iterator<char>(file), {});
  const char* text = contents.data();
  const auto* bytes = reinterpret_cast<const unsigned char*>(text);
  const size_t size = contents.size();
  return path.ends_with(".clbin") ? clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, nullptr)
                                  : clCreateProgramWithSource(context, 1, &text, &size, nullptr);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) return EXIT_FAILURE;
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  require(clGetPlatformIDs(1, &platform, nullptr));
  require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  cl_program program = load(context, device, argv[1]);
  require(clBuildProgram(program, 1, &device, argv[2], nullptr, nullptr));
  cl_kernel kernel = clCreateKernel(program, argv[3], nullptr);

  std::array<cl_int, 64> numbers{};
  std::iota(numbers.begin(), numbers.end(), 0);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers.data(), nullptr);
  require(clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&buffer)));
  const size_t items = numbers.size(), group = 16;
  for (long left = argc > 4 ? std::strtol(argv[4], nullptr, 10) : 1; left > 0; --left)
    require(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &group, 0, nullptr, nullptr));
  require(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof numbers, numbers.data(), 0, nullptr, nullptr));
  for (const cl_int number : numbers) std::printf("%d ", number);
  std::printf("\n");

  require(clReleaseMemObject(buffer));
  require(clReleaseKernel(kernel));
  require(clReleaseProgram(program));
  require(clReleaseCommandQueue(queue));
  require(clReleaseContext(context));
}

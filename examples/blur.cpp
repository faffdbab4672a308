// An ordinary OpenCL program with an ordinary bug: its kernel forgets the two ends of the array. It seems to work on
// most drivers, and `claro run --check` shows the line.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <iostream>
#include <numeric>
#include <vector>

constexpr const char* kSource = R"(
// Each element becomes the mean of itself and its neighbours.
kernel void blur(global float* out, global const float* in, int count) {
  int i = get_global_id(0);
  if (i >= count) return;
  out[i] = (in[i - 1] + in[i] + in[i + 1]) / 3;
})";

int main() try {
  constexpr int kCount = 1024;
  std::vector<float> values(kCount);
  std::iota(values.begin(), values.end(), 0.0F);

  const cl::Context context(CL_DEVICE_TYPE_DEFAULT);
  cl::CommandQueue queue(context);
  const cl::Buffer in(context, values.begin(), values.end(), /*readOnly=*/true);
  const cl::Buffer out(context, CL_MEM_WRITE_ONLY, kCount * sizeof(float));
  cl::KernelFunctor<cl::Buffer, cl::Buffer, int> blur(cl::Program(context, kSource, /*build=*/true), "blur");
  blur(cl::EnqueueArgs(queue, cl::NDRange(kCount), cl::NDRange(64)), out, in, kCount);
  cl::copy(queue, out, values.begin(), values.end());
  std::cout << "The middle element is " << values[kCount / 2] << ".\n";
} catch (const cl::Error& error) {
  std::cerr << error.what() << " returned " << error.err() << '\n';
  return 1;
}

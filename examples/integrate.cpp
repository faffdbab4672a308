// Integrates x sin(1/x) from 0 to 1 by adaptive subdivision. The host launches once; the kernel launches itself again
// wherever the function needs a closer look, which is ever more often towards 0.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <cmath>
#include <cstdio>

namespace {

constexpr const char* kSource = R"(
  #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

  // The sum is in fixed point, so the order of the additions cannot change it.
  typedef struct { long sum, launches, refused; } Totals;

  double f(double x) { return x > 0 ? x * sin(1 / x) : 0; }
  double simpson(double a, double b) { return (b - a) / 6 * (f(a) + 4 * f((a + b) / 2) + f(b)); }

  // Each work-item takes one piece of [from, to].
  void refine(global Totals* totals, double from, double to) {
    const double step = (to - from) / get_global_size(0);
    const double a = from + step * get_global_id(0), b = a + step, middle = (a + b) / 2;
    const double coarse = simpson(a, b), fine = simpson(a, middle) + simpson(middle, b);
    if (fabs(fine - coarse) < 1e-14) {
      atom_add(&totals->sum, (long)(fine * 0x1p60));
      return;
    }
    const int status = enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(get_global_size(0)),
                                      ^{ refine(totals, a, b); });
    atom_inc(status == CLK_SUCCESS ? &totals->launches : &totals->refused);
  }

  kernel void integrate(global Totals* totals) { refine(totals, 0, 1); })";

struct Totals {
  cl_long sum, launches, refused;
};

Totals integrate() {
  const cl::Context context(CL_DEVICE_TYPE_DEFAULT);
  const cl::Device device = context.getInfo<CL_CONTEXT_DEVICES>().front();
  const cl::Program program(context, kSource);
  program.build("-cl-std=CL2.0");
  const cl::CommandQueue queue(context, device);
  const cl::DeviceCommandQueue children = cl::DeviceCommandQueue::makeDefault(context, device);

  Totals totals{};
  const cl::Buffer buffer(context, CL_MEM_COPY_HOST_PTR, sizeof totals, &totals);
  cl::Kernel kernel(program, "integrate");
  kernel.setArg(0, buffer);
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, 16);
  queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof totals, &totals);  // the launch is complete when its children are
  return totals;
}

}  // namespace

int main() {
  try {
    const Totals totals = integrate();
    if (totals.refused > 0) {
      std::fprintf(stderr, "the device refused %ld child launches\n", totals.refused);
      return 1;
    }
    std::printf("%.9f, from %ld child launches\n", std::ldexp(static_cast<double>(totals.sum), -60), totals.launches);
    return 0;
  } catch (const cl::Error& error) {
    std::fprintf(stderr, "%s failed with %d; run this under `claro run` to see why\n", error.what(), error.err());
    return 1;
  }
}
